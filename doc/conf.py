"""Sphinx's settings. `make doc` builds the manual, and needs no network."""

import sys
from pathlib import Path

from sphinx_gallery.sorting import ExplicitOrder

import sktopic

sys.path.insert(0, str(Path(__file__).parent / "_sphinx"))

project = "sktopic"
copyright = "The sktopic developers"
release = sktopic.__version__

extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx_gallery.gen_gallery",
    "api_pages",
    "plain_markdown",
]

myst_heading_anchors = 3
highlight_language = "none"
smartquotes = False  # "auto" and --topics must stay as they are typed

default_role = "py:obj"
autodoc_typehints = "none"  # the docstrings give the types in words
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"

FIRST_EXAMPLES = "topics seed_words covariate_effects number_of_topics classifier pareto_front"
sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "gallery",
    "within_subsection_order": ExplicitOrder(
        [*(f"plot_{name}.py" for name in FIRST_EXAMPLES.split()), "*"]
    ),
    "filename_pattern": r"plot_\w+\.py$",  # the others read files; the tests run those
    "run_stale_examples": True,  # this is their test, and the library may have changed
    "capture_repr": (),
    "download_all_examples": False,
    "inspect_global_variables": False,
    "remove_config_comments": True,
    "show_signature": False,
    "write_computation_times": False,
}

html_theme = "furo"
html_title = "sktopic"
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_copy_source = False
html_domain_indices = False
