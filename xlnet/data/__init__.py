"""Table in, numbers out: read, encode, split."""

from xlnet.data.codebook import Codebook, Column
from xlnet.data.dataset import Dataset, Split
from xlnet.data.loading import load
from xlnet.data.splitting import split
from xlnet.data.table import Table, read_table

__all__ = ["Codebook", "Column", "Dataset", "Split", "Table", "load", "read_table", "split"]
