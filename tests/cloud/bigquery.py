"""A project's one dataset, `hpc`. It drops no repeated row, since BigQuery does not promise to."""
import json

from project import Refusal, found, handles

TYPES = {"STRING": str, "INTEGER": int, "TIMESTAMP": int}
MOST_BYTES = 10_000_000


def tables_of(project, call):
    return found({"hpc": project.tables}, call["datasetsId"])


@handles("bigquery.tables.insert")
def insert_table(project, call):
    table = call["body"]
    columns = {column["name"]: column["type"] for column in table["schema"]["fields"]}
    if columns.get(table["timePartitioning"]["field"]) != "TIMESTAMP":
        raise Refusal(400, "invalid", "The field for partitions is no TIMESTAMP")
    project.insert(tables_of(project, call), table["tableReference"]["tableId"], (columns, []))
    return table


@handles("bigquery.tabledata.insertAll")
def insert_rows(project, call):
    columns, kept = found(tables_of(project, call), call["tablesId"])
    body, errors = call["body"], []
    if not body["rows"] or not body["skipInvalidRows"] or len(json.dumps(body)) > MOST_BYTES:
        project.violations.append("an insertAll is empty, too large, or lets one row stop all")
    for index, row in enumerate(body["rows"]):
        for name, value in row["json"].items():
            if name not in columns or not (value is None or isinstance(value, TYPES[columns[name]])):
                project.violations.append(f"the table has no column {name} for {value!r}")
        if row["json"]["job_name"] == project.refused_job_name:
            errors.append({"index": index, "errors": [{"reason": "invalid", "location": "job_name", "message": "No"}]})
        else:
            kept.append(row["json"] | {"insertId": row["insertId"]})
    return {"insertErrors": errors} if errors else {}


def rows(project):
    return [json.dumps(row) for _, kept in project.tables.values() for row in kept]
