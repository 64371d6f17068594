"""Headless Chromium, with waits for a page that keeps redrawing itself."""

import os
import shutil
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.chrome.service import Service

from support.waiting import wait_until

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
         "--force-prefers-reduced-motion"]


class Browser:
    def __init__(self, downloads):
        options = webdriver.ChromeOptions()
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
        self.downloads = downloads
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        self.resize(1360, 900)

    def resize(self, width, height, scale=1):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": scale, "mobile": width < 600})

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector)

    def wait_for(self, selector, text=""):
        """The first element that matches and holds the text."""
        find = "return [...document.querySelectorAll(arguments[0])].find(e => e.textContent.includes(arguments[1]))"
        return wait_until(lambda: self.run(find, selector, text), f"{selector} with {text!r}")

    def click(self, selector, text=""):
        def attempt():
            try:
                self.wait_for(selector, text).click()
            except StaleElementReferenceException:
                return False
            return True
        wait_until(attempt, f"a click on {selector}")

    def press(self, *keys):
        webdriver.ActionChains(self.driver).send_keys(*keys).perform()

    def point_at(self, selector):
        webdriver.ActionChains(self.driver).move_to_element(self.wait_for(selector)).perform()

    def answer(self, agree):
        """A question that the page has asked. Returns its text."""
        question = self.driver.switch_to.alert
        text = question.text
        question.accept() if agree else question.dismiss()
        return text

    def boxes(self, selector):
        return self.run("""return [...document.querySelectorAll(arguments[0])].map(e => e.getBoundingClientRect())
            .map(box => [box.x, box.y, box.width, box.height])""", selector)

    def wait_for_refreshes(self, count=2):
        """Until the page has asked for its data so many more times, and so has drawn all but the last."""
        self.run("performance.clearResourceTimings()")
        asked = "return performance.getEntriesByType('resource').filter(entry => entry.name.endsWith('/farm')).length"
        wait_until(lambda: self.run(asked) >= count, "the page to refresh")

    def wait_for_picture(self, name):
        """Returns its own width."""
        find = "return [...document.querySelectorAll('.viewer img')].find(e => e.alt === arguments[0])?.naturalWidth"
        return wait_until(lambda: self.run(find, name), f"the picture of {name}")

    def downloaded(self, name):
        """The bytes, which leave the folder."""
        path = self.downloads / name
        wait_until(lambda: path.exists() and path.stat().st_size, f"the download of {name}")
        data = path.read_bytes()
        path.unlink()
        return data

    def overprints(self):
        return self.run(Path(__file__).with_name("overprints.js").read_text().replace("export ", "")
                        + "return overprints()")

    def painted_share(self, selector):
        """How much of a picture or canvas is not transparent; None if there is none yet."""
        return self.run("""
            const source = document.querySelector(arguments[0]);
            if (!source || !source.width) return null;
            const pen = new OffscreenCanvas(200, 200).getContext("2d");
            pen.drawImage(source, 0, 0, 200, 200);
            return pen.getImageData(0, 0, 200, 200).data.filter((value, at) => at % 4 === 3 && value).length / 40000;
        """, selector)

    def complaints(self):
        """Script errors and breaches of the content policy since the last call, but not failed requests."""
        return [entry["message"] for entry in self.driver.get_log("browser")
                if entry["level"] == "SEVERE" and entry["source"] != "network"]
