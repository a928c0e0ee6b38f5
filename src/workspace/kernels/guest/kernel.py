"""Runs cells in one namespace. Needs Python 3.9 and its standard library, and speaks what protocol.ts describes."""

import sys

if sys.version_info < (3, 9):
    sys.exit("Python 3.9 or later is needed, and this is " + sys.version.split()[0])

# A project's own json.py or types.py must not stand in for the modules below.
sys.path[:] = [entry for entry in sys.path if entry]

import ast
import binascii
import builtins
import importlib.util
import io
import json
import linecache
import os
import select
import signal
import traceback
import types
from collections.abc import Coroutine
from typing import Any, Optional

CONTROL, OUT, ERR = 3, 4, 5
CO_COROUTINE = 0x80
OWN_FILE = sys._getframe().f_code.co_filename


def send(descriptor: int, marker: bytes, message: bytes, piece_bytes: int) -> None:
    for start in range(0, max(len(message), 1), piece_bytes):
        end = start + piece_bytes
        frame = marker + (b"+" if end < len(message) else b".") + message[start:end] + b"\n"
        while frame:
            try:
                frame = frame[os.write(descriptor, frame) :]
            except BlockingIOError:
                select.select([], [descriptor], [])


class Images:
    """What a cell shows. It is also an import hook, so that pyplot.show() shows its figures here."""

    def __init__(self, most: int, most_bytes: int) -> None:
        self.most, self.most_bytes = most, most_bytes
        self.shown: list[dict[str, str]] = []
        self.omitted = 0
        self.finding = False

    def add(self, data: bytes, kind: str) -> None:
        text = binascii.b2a_base64(data, newline=False).decode()
        if len(self.shown) >= self.most or len(text) + sum(len(each["data"]) for each in self.shown) > self.most_bytes:
            self.omitted += 1
        else:
            self.shown.append({"type": "image", "data": text, "mimeType": "image/" + kind})

    def offer(self, value: Any) -> bool:
        """Shows a figure, the bytes of a PNG or JPEG, or what renders as one. False for anything else."""
        figures = sys.modules.get("matplotlib.figure")
        if figures and isinstance(value, figures.Figure):
            buffer = io.BytesIO()
            try:
                value.savefig(buffer, format="png", bbox_inches="tight")
            finally:
                if "matplotlib.pyplot" in sys.modules:
                    sys.modules["matplotlib.pyplot"].close(value)
            value = buffer.getvalue()
        for kind, magic in (("png", b"\x89PNG\r\n\x1a\n"), ("jpeg", b"\xff\xd8\xff")):
            render = getattr(type(value), f"_repr_{kind}_", None)
            data = render(value) if callable(render) else value
            if isinstance(data, tuple) and data and render:
                data = data[0]
            if isinstance(data, (bytes, bytearray)) and data.startswith(magic):
                self.add(bytes(data), kind)
                return True
        return False

    def display(self, *values: Any) -> None:
        """Shows each value as an image if it is one, and otherwise prints it."""
        for value in values:
            if not self.offer(value):
                print(repr(value))

    def show_figures(self, *_arguments: Any, **_options: Any) -> None:
        pyplot = sys.modules.get("matplotlib.pyplot")
        for number in pyplot.get_fignums() if pyplot else []:
            self.offer(pyplot.figure(number))

    def take(self) -> dict[str, Any]:
        taken = {"images": self.shown, "omittedImages": self.omitted}
        self.shown, self.omitted = [], 0
        return taken

    def find_spec(self, name: str, _path: Any = None, _target: Any = None) -> Any:
        if name != "matplotlib.pyplot" or self.finding:
            return None
        self.finding = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self.finding = False
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_hook(module: Any) -> None:
                load(module)
                module.show = lambda *_arguments, **_options: self.show_figures()

            spec.loader.exec_module = load_and_hook
        return spec


class Kernel:
    def __init__(self, hello: dict[str, Any]) -> None:
        self.marker: bytes = hello["marker"].encode()
        self.piece_bytes: int = hello["pieceBytes"]
        self.most_text: int = hello["maxText"]
        self.images = Images(hello["maxImages"], hello["maxImageBytes"])
        self.pid = os.getpid()
        self.running = False
        self.loop: Any = None
        # Pickle and multiprocessing look for a cell's classes and functions in __main__.
        self.own_module = sys.modules["__main__"]
        self.main = sys.modules["__main__"] = types.ModuleType("__main__")
        self.main.__builtins__ = builtins
        builtins.display = self.images.display
        sys.meta_path.insert(0, self.images)

    def on_interrupt(self, _number: int, _frame: Optional[types.FrameType]) -> None:
        if self.running:
            raise KeyboardInterrupt

    def reply(self, message: dict[str, Any]) -> None:
        send(ERR, self.marker, b"", self.piece_bytes)
        send(OUT, self.marker, json.dumps(message).encode(), self.piece_bytes)

    def clip(self, text: str) -> str:
        half = self.most_text // 2
        if len(text) <= self.most_text:
            return text
        return f"{text[:half]}\n[{len(text) - 2 * half} characters left out]\n{text[-half:]}"

    def wait_for(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        """One loop serves every cell. It runs only while a cell awaits, so other cells can call asyncio.run()."""
        import asyncio

        if self.loop is None or self.loop.is_closed():
            self.loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self.loop)
        task = self.loop.create_task(coroutine)
        try:
            return self.loop.run_until_complete(task)
        except BaseException as error:
            if task.cancel():
                self.loop.run_until_complete(asyncio.wait([task]))
                try:
                    task.result()
                except BaseException as cancellation:
                    # It knows which line was waiting. The interrupt itself came to the event loop.
                    error.__traceback__ = cancellation.__traceback__
            raise

    def evaluate(self, source: str, name: str) -> Any:
        linecache.cache[name] = (len(source), None, io.StringIO(source + "\n", newline=None).readlines(), name)
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        tree = compile(source, name, "exec", flags | ast.PyCF_ONLY_AST)
        parts = [(tree, "exec")]
        if tree.body and isinstance(tree.body[-1], ast.Expr):
            parts.append((ast.Expression(tree.body.pop().value), "eval"))
        codes = [compile(part, name, mode, flags) for part, mode in parts]
        if any(code.co_flags & CO_COROUTINE for code in codes):
            return self.wait_for(self.evaluate_awaiting(codes))
        value = None
        for code in codes:
            value = eval(code, vars(self.main))
        return value

    async def evaluate_awaiting(self, codes: list[types.CodeType]) -> Any:
        value = None
        for code in codes:
            value = eval(code, vars(self.main))
            if code.co_flags & CO_COROUTINE:
                value = await value
        return value

    def describe(self, error: BaseException) -> dict[str, Any]:
        report = traceback.TracebackException.from_exception(error)
        frames = list(report.stack)
        cells = [index for index, frame in enumerate(frames) if frame.filename.startswith("<cell ")]
        shown = frames[cells[0] :] if cells else frames
        report.stack[:] = [frame for frame in shown if (frame.filename, frame.name) not in OWN_FRAMES]
        return {
            "name": type(error).__name__,
            "message": self.clip(str(report)),
            "traceback": self.clip("".join(report.format())),
        }

    def run(self, source: str, name: str) -> dict[str, Any]:
        outcome: dict[str, Any] = {}
        signal.signal(signal.SIGINT, self.on_interrupt)
        restore_streams()
        try:
            try:
                self.running = True
                value = self.evaluate(source, name)
                if value is not None:
                    builtins._ = value
                    is_image = self.images.offer(value)
                    outcome["result"] = "<image>" if is_image and isinstance(value, bytes) else self.clip(repr(value))
                self.images.show_figures()
            finally:
                self.running = False
        except BaseException as error:
            self.running = False  # An interrupt may have come just before the line above.
            outcome = {"error": self.describe(error)}
        for stream in (sys.stdout, sys.stderr):
            try:
                stream.flush()
            except Exception:
                pass  # The cell closed or replaced it.
        if os.getpid() != self.pid:
            os._exit(1 if "error" in outcome else 0)  # The cell forked, and this is the child.
        return {**outcome, **self.images.take()}


OWN_FRAMES = {(OWN_FILE, name) for owner in (Kernel, Images) for name in vars(owner)}


def restore_streams() -> None:
    """exit() closes stdin, a cell may close the others, and a child may leave them non-blocking."""
    if getattr(sys.stdin, "closed", False):
        sys.stdin = open(os.devnull)
    for name, descriptor, spare in (("stdout", 1, OUT), ("stderr", 2, ERR)):
        os.set_blocking(spare, True)
        try:
            os.fstat(descriptor)
        except OSError:
            os.dup2(spare, descriptor)  # Or else the next file to be opened would get the output.
        if getattr(getattr(sys, name), "closed", False):
            os.dup2(spare, descriptor)
            setattr(sys, name, open(descriptor, "w", 1, "utf-8", "backslashreplace", closefd=False))


def main() -> None:
    for descriptor in (CONTROL, OUT, ERR):
        os.set_inheritable(descriptor, False)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.prefix != sys.base_prefix:
        os.environ["VIRTUAL_ENV"] = sys.prefix
        os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ.get("PATH", os.defpath)
    os.environ["MPLBACKEND"] = "Agg"
    sys.path.insert(0, "")
    sys.argv[:] = [""]
    control = open(CONTROL, "rb")
    kernel = Kernel(json.loads(control.readline()))
    signal.signal(signal.SIGINT, kernel.on_interrupt)
    kernel.reply({})
    for line in control:
        request = json.loads(line)
        if request["type"] == "cell":
            kernel.reply(kernel.run(request["code"], f"<cell {request['id']}>"))
    os._exit(0)


main()
