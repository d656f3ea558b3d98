"""An imported model while it is laid out."""

from xlnet.calc import Expr, Ref
from xlnet.nn.scores import class_name, class_number, numbered_classes
from xlnet.sheet import Book
from xlnet.study.imported import ImportedStudy
from xlnet.study.imported_model import Imported
from xlnet.views.tabs import Tabs


class ImportedDraft(ImportedStudy, Tabs):
    def __init__(self, imported: Imported) -> None:
        super().__init__(imported)
        self.book = Book(self.model, self.spec.title)
        self.notes = list(imported.notes)
        self.tabs = []
        self.class_names: Ref | None = None
        if classes := self.codebook.classes:
            axis = numbered_classes(self.model, "class", classes, self.outputs)
            self.class_names = self.model.given("name of the class", classes, axis)

    def class_of(self, outputs: Expr) -> Expr:
        assert self.class_names
        return class_name(self.class_names, class_number(outputs, self.outputs))
