"""Table in, numbers out: read, encode, split."""

from xlnet.data.codebook import Codebook, Column
from xlnet.data.dataset import Dataset, Split
from xlnet.data.loading import load
from xlnet.data.splitting import split
from xlnet.data.table import DataTable, read_table

__all__ = ["Codebook", "Column", "DataTable", "Dataset", "Split", "load", "read_table", "split"]
