"""Ways to cut a command's output into named facts, so that one explained difference hides no other."""
import re


def text(output):
    return {"output": output}


def nothing(_):
    return {}


def lines_in_any_order(output):
    return {"output": "\n".join(sorted(output.splitlines()))}


def gather(pairs):
    facts = {}
    for name, value in pairs:
        facts[name] = f"{facts[name]} ; {value}" if name in facts else value
    return facts


def record(output):
    """The NAME=VALUE words of `scontrol show`."""
    name = r"[A-Z][\w/:]*="
    return gather(re.findall(rf"(?m)(?:^| )({name[:-1]})=(.*?) *(?= {name}|$)", output))


def variables(output):
    """Lines of NAME=VALUE, perhaps behind srun's labels."""
    found = re.findall(r"(?m)^ *(?:(\d+): )?(\w+)=(.*)$", output)
    values = {}
    for _, name, value in sorted(found, key=lambda line: int(line[0] or 0)):
        values.setdefault(name, []).append("NUMBER" if name.endswith(("_PID", "_PORT")) else value)
    tasks = {"rows": str(len({task for task, _, _ in found}))}
    return tasks | {name: each[0] if len(set(each)) == 1 else " ; ".join(each) for name, each in values.items()}


def columns(*names):
    """Rows whose cells end at a bar."""
    def read(output):
        rows = [line.split("|") for line in output.splitlines()]
        return {"rows": str(len(rows))} | gather(pair for row in rows for pair in zip(names, row))
    return read


def refusal(errors):
    """The controller's reason, which clients match. Sluice words other messages in its own way."""
    lead = r"submission failed|allocation failure|allocate resources|allocate failed|create step for job \S+"
    found = re.search(f"(?:{lead}): (.*)", errors)
    return found[1] if found else None
