"""Writes this folder's binary tables with pandas, pyarrow and openpyxl."""
import datetime as dt
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

pq.write_table(pa.table({
    "double": [1.5, None, -2.25],
    "float": pa.array([0.1, 2, None], pa.float32()),
    "half": np.array([0.5, -3, 7], "f2"),
    "small": pa.array([-3, 4, None], pa.int8()),
    "unsigned": pa.array([4000000000, 0, 1], pa.uint32()),
    "long": [2**60 + 1, -1, None],
    "decimal": pa.array([Decimal("-12.34"), Decimal("0.05"), None], pa.decimal128(20, 2)),
    "flag": [True, False, None],
    "word": pa.array(["red", None, "blue"]).dictionary_encode(),
    "day": [dt.date(2024, 3, 1), None, dt.date(1969, 12, 31)],
    "stamp": [dt.datetime(2024, 3, 1, 18, 30), None, None],
}), "types.parquet", row_group_size=2)

pd.DataFrame({"run": ["a", "b"], "x": [1, 2], "y": [3, 4]}).set_index("run").to_parquet("indexed.parquet")

rows = np.arange(9000)
pages = pa.table({"halves": pa.array(rows % 4000 / 2, mask=rows % 7 == 0), "few": (rows % 5).astype("f4"), "word": [f"w{i % 3}" for i in rows]})
for version, compression in ("1.0", "gzip"), ("2.0", "zstd"):
    pq.write_table(pages, f"pages{version[0]}.parquet", row_group_size=5000, data_page_size=3000, dictionary_pagesize_limit=9000,
                   data_page_version=version, compression=compression)

book = openpyxl.Workbook()
book.active.title = "Blank"
sheet = book.create_sheet("Runs")
sheet["B1"] = "Rig 4"
for row, cells in enumerate([("when", "load", "share", "kind"), (dt.date(2024, 3, 1), 1234.5678, 0.25, "a"),
                             (dt.date(2024, 3, 2), "#DIV/0!", 0.5, "b"), (dt.date(2024, 3, 3), 3, 1)], start=3):
    for column, value in enumerate(cells, start=2):
        sheet.cell(row, column, value)
sheet["C4"].number_format, sheet["D4"].number_format = "#,##0.0", "0%"
other = book.create_sheet("Other")
other.append(["p", "q", "held"])
other.append([1, 2, True])
book.save("book.xlsx")
