"""An imported model while it is laid out."""

from xlnet.calc import Axis, Expr, Pick, Ref
from xlnet.nn.scores import class_number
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
            axis = self.model.labelled_axis("class", classes)
            counted = Axis(axis.name, axis.size, first=int(self.outputs.size > 1))
            self.class_names = self.model.given("name of the class", classes, counted)

    def class_of(self, outputs: Expr) -> Expr:
        assert self.class_names
        return Pick(self.class_names, self.class_names.axes[0], class_number(outputs, self.outputs))
