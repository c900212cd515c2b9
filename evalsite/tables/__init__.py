"""Table files in and out. Only `delivery` knows of Django."""

from evalsite.tables.columns import Column, parse_mapping
from evalsite.tables.problems import Problem, Problems, TableRefusal
from evalsite.tables.reading import ReadOptions, Table
from evalsite.tables.rows import Row
from evalsite.tables.writing import TableFormat, table_chunks

__all__ = [
    "Column",
    "Problem",
    "Problems",
    "ReadOptions",
    "Row",
    "Table",
    "TableFormat",
    "TableRefusal",
    "parse_mapping",
    "table_chunks",
]
