"""Start the real server, and use its pages in Chromium as a visitor would."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

# The shell is the same engine, and is quicker for having no windows of its own.
BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser"]
CHROMIUM = next(filter(None, map(shutil.which, BROWSERS)), None)
TIMEOUT_MS = 90_000  # a first run compiles the kernels
QUIET_FLAGS = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
# A name for the loopback that a browser does not trust, like a laptop's address on a network.
UNTRUSTED_HOST = "class.test"
QUIET_FLAGS.append(f"--host-resolver-rules=MAP {UNTRUSTED_HOST} 127.0.0.1")


def find_free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(process, port):
    while process.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise AssertionError("the server did not start")


@contextmanager
def start_server_process(*options, env=None, stdout=None, labs=None):
    """The process, and its address. It has fewer labs to warm up if they are named."""
    port = find_free_port()
    start = "from statscope_dashboard.cli import start; start()"
    if labs:
        fewer = f"s.LABS = {{k: s.LABS[k] for k in {labs}}}"
        start = f"import statscope_dashboard as s; {fewer}; {start}"
    command = [sys.executable, "-c", start, "serve", "--no-browser", "--port", str(port), *options]
    with subprocess.Popen(command, env=env, stdout=stdout, text=True) as process:
        try:
            wait_for_port(process, port)
            yield process, f"http://127.0.0.1:{port}"
        finally:
            process.kill()


@contextmanager
def run_server(env=None):
    with start_server_process(env=env) as (_, address):
        yield address


@contextmanager
def run_class_server(labs=None):
    """The process, its address, and the class code that it printed."""
    with start_server_process("--classroom", stdout=subprocess.PIPE, labs=labs) as (
        process,
        address,
    ):
        yield process, address, process.stdout.readline().partition("class code ")[2].strip()


@contextmanager
def launch_browser():
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET_FLAGS)


class Visitor:
    """A browser page that records console errors and requests to other hosts."""

    def __init__(self, browser, address, *, width=1366, height=768, **options):
        self.address, self.problems = address, []
        self.page = browser.new_page(viewport={"width": width, "height": height}, **options)
        self.page.set_default_timeout(TIMEOUT_MS)
        self.page.on("pageerror", lambda error: self.problems.append(f"{error}\n{error.stack}"))
        self.page.on("console", lambda m: m.type == "error" and self.problems.append(m.text))
        self.page.on("request", self._check_request)

    def _check_request(self, request):
        if not request.url.startswith((self.address, "data:", "blob:")):
            self.problems.append(f"request to {request.url}")

    def open(self, query=""):
        self.page.goto(f"{self.address}/?{query}")
        return self

    def part(self, name):
        """The visible lab's "sentence", "notes", "status", "error" or "code"."""
        return self.page.locator(f".lab-{name}:visible")

    def text(self, name, position=0):
        """A part's words. They are in its shadow root, where the part's own text is empty."""
        words = self.part(name).nth(position).locator("div").first.text_content()
        assert words
        return words

    def has_figure(self):
        return self.page.locator(".plot[role]:visible").count() > 0

    def wait_until_done(self):
        expect(self.part("status")).to_have_text("Done")
        expect(self.page.locator("canvas:visible").first).to_be_visible()
        expect(self.page.locator(".plot:not([role]):visible")).to_have_count(0)  # all are drawn
        expect(self.page.locator("#loader")).to_be_hidden()  # it covers the page
        return self

    def open_tab(self, title):
        self.page.get_by_role("tab", name=title, exact=True).locator("visible=true").click()

    def choose(self, control, option):
        self.page.get_by_role("combobox", name=control).locator("visible=true").first.click()
        self.page.locator("li:visible").get_by_text(option, exact=True).click()

    def enter_number(self, control, value):
        field = self.page.get_by_label(control).locator("visible=true")
        field.click()
        field.press("ControlOrMeta+a")
        field.press_sequentially(str(value))
        field.press("Tab")

    def set_twice_during_render(self, control, first, second):
        """As the server: set a slider, and set it again at the moment that the first is drawn."""
        slider = self.page.get_by_role("slider", name=control).first
        script = """async (input, [control, first, second]) => {
          const [{model: {data}}] = Bokeh.index.query(({model}) => model.data?.label === control)
          const watch = (done) => new MutationObserver(done).observe(input, {attributes: true})
          const drawn = new Promise(watch)
          data.setv({value: first}, {sync: false})
          await drawn
          data.setv({value: second}, {sync: false})
          for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame)
          return [data.value, input.valueAsNumber]
        }"""
        return slider.evaluate(script, [control, first, second])

    def upload(self, path):
        with self.page.expect_file_chooser() as chooser:
            self.page.get_by_text("Upload", exact=True).locator("visible=true").click()
        chooser.value.set_files(path)

    def download(self, name):
        self.open_tab("Download")
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).locator("visible=true").click()
        return download.value.path().read_bytes()

    def find_accessibility_violations(self):
        """What axe-core finds serious or critical, and still does when animations have ended."""
        for _ in range(4):
            if not (found := self._run_axe()):
                break
            self.page.wait_for_timeout(1000)
        return found

    def _run_axe(self):
        found = Axe().run(self.page, options={"resultTypes": ["violations"]}).response["violations"]
        return [
            (violation["id"], node["html"][:200])
            for violation in found
            for node in violation["nodes"]
            if violation["impact"] in ("serious", "critical")
        ]

    def at(self, figure, x, y):
        """Where a figure's data point is on the page, once that has stopped moving."""
        return self._with_plot(
            figure,
            f"""let place = [], still = 0
            while (still < 5) {{
              await new Promise(requestAnimationFrame)
              const box = view.canvas_view.el.getBoundingClientRect()
              const {{x_scale, y_scale}} = view.frame
              const now = [box.left + x_scale.compute({x}), box.top + y_scale.compute({y})]
              still = String(now) === String(place) ? still + 1 : 0
              place = now
            }}
            return place""",
        )

    def wait_for_plot(self, figure, condition):
        """Wait until JavaScript on a figure's Bokeh ``model`` is true."""
        plot = self._locate_plot(figure).element_handle()
        self.page.wait_for_function(f"({{view: {{model}}}}) => {condition}", arg=plot)

    def plot(self, figure, expression):
        """Evaluate JavaScript on a figure's Bokeh ``model``."""
        return self._with_plot(figure, f"const model = view.model; return {expression}")

    def _with_plot(self, figure, body):
        return self._locate_plot(figure).evaluate(f"async ({{view}}) => {{ {body} }}")

    def _locate_plot(self, figure):
        return self.page.locator(f".figure-{figure}:visible .plot[role]")
