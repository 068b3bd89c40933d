"""Runs the sqlite3 shell with the extension loaded."""

import json
import subprocess


def start_shell(trajdb, *arguments, main="trajdb.db"):
    environment = {**trajdb.environment, "LD_PRELOAD": trajdb.sanitizer() or ""}
    load = f".load '{trajdb.program.with_name('trajdb_sqlite')}'"
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = ["sqlite3", "-json", "-cmd", load, main, *arguments]
    return subprocess.Popen(command, cwd=trajdb.folder, env=environment, text=True, **pipes)


def shell(trajdb, script, **options):
    """The results of the statements that have any, and the errors."""
    out, err = start_shell(trajdb, **options).communicate(script + ";\n", timeout=120)
    assert "Sanitizer" not in err, err
    return json.loads("[" + out.replace("]\n[", "],[") + "]"), err


def ask(trajdb, script, **options):
    results, err = shell(trajdb, script, **options)
    assert err == ""
    return results[-1] if results else []
