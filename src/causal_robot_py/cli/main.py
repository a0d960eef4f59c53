"""The entry point: finds the commands, and turns errors into one line and an exit code."""

import importlib
import pkgutil
import sys
from collections.abc import Sequence

import typer

from causal_robot_py.cli import commands
from causal_robot_py.core.errors import CausalRobotError, InputError

FAULT = 1
BAD_INPUT = 2


def _application() -> typer.Typer:
    app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
    app.callback(help="Stack blocks, keep a record, and explain what happened.")(lambda: None)
    for module in pkgutil.iter_modules(commands.__path__):
        command = importlib.import_module(f"{commands.__name__}.{module.name}").command
        name = module.name.replace("_", "-")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _fail(message: str, exit_code: int) -> int:
    print("causal-robot:", " ".join(message.split()), file=sys.stderr)
    return exit_code


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code."""
    arguments = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    try:
        return _application()(arguments, prog_name="causal-robot", standalone_mode=False) or 0
    except typer.TyperException as error:
        return _fail(error.format_message(), BAD_INPUT)
    except InputError as error:
        return _fail(str(error), BAD_INPUT)
    except CausalRobotError as error:
        return _fail(str(error), FAULT)
    except ModuleNotFoundError as error:
        return _fail(f"this command needs {error.name}, which is not installed here", FAULT)
    except OSError as error:
        if error.filename is None:
            return _fail(str(error), FAULT)
        return _fail(f"{error.filename}: {error.strerror}", BAD_INPUT)
    except ValueError as error:
        from pydantic import ValidationError  # Slow to import, and `--help` does without.

        from causal_robot_py.core.data import describe_invalid

        if not isinstance(error, ValidationError):
            raise
        return _fail(describe_invalid(error), BAD_INPUT)
