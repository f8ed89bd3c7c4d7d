"""Execute a notebook through papermill, and turn its failure into a plain message."""

import logging
from collections.abc import Mapping
from pathlib import Path

from openagent_lib.errors import Failure, InputError


def execute(
    notebook: Path, output: Path | None, parameters: Mapping[str, object], cwd: str | None = None
) -> None:
    import papermill
    from nbclient.exceptions import DeadKernelError

    logging.getLogger("papermill").setLevel(logging.ERROR)
    try:
        papermill.execute_notebook(
            notebook,
            output,
            dict(parameters),
            cwd=cwd,
            kernel_name="python3",
            progress_bar=False,
            request_save_on_cell_execute=False,
            start_timeout=300,
            # The kernel's own notices are about its sockets and its shutdown.
            extra_arguments=["--IPKernelApp.log_level=CRITICAL"],
        )
    except papermill.PapermillExecutionError as fault:
        if fault.ename == InputError.__name__:
            raise InputError(fault.evalue) from None
        cause = f"{fault.ename}: {fault.evalue}"
        raise Failure(f"{notebook.name} failed in cell {fault.exec_count}. {cause}") from None
    except DeadKernelError:
        raise Failure(f"{notebook.name} was stopped: its process was killed.") from None
