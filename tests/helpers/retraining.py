"""What the tests of retraining and of promotion share."""

from support import add, made_up, rows


def relist(workspace, text):
    workspace.list_path.write_text(text)
    workspace.refresh()


def scored_by(workspace):
    return {row["model_id"] for row in rows(workspace)}


def add_sites(workspace, numbers):
    for label in ("fake", "reputable"):
        for n in numbers:
            add(workspace, made_up(f"{label}{n}.test", label, 6), import_label=label)
