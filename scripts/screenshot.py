#!/usr/bin/env python3
"""Take the manual's picture of a map. The pages of docs/guides have the commands that write the maps."""

import argparse
import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("map", type=Path, help="a page that trajdb wrote")
    parser.add_argument("picture", type=Path, help="the PNG file to write")
    args = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1100, "height": 600})
        page.goto(args.map.resolve().as_uri())
        page.wait_for_function("!scene.isBusy && !emphasis.isBusy")
        picture = Image.open(io.BytesIO(page.screenshot()))
    # A palette makes the file much smaller.
    picture.convert("RGB").quantize(256, Image.Quantize.FASTOCTREE).save(args.picture, optimize=True)


if __name__ == "__main__":
    main()
