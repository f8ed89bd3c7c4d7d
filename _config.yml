title: OpenAgent, the book
author: The OpenAgent book's contributors
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [".*", _build, data, results]

# `openagent book` turns this off, and runs the chapters through papermill.
execute:
  execute_notebooks: force
  allow_errors: false
  timeout: 900

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath, substitution]
  myst_substitutions:
    run_in_colab: ""  # `openagent book` fills it in, where it knows the repository.

sphinx:
  extra_extensions: [openagent_lib.book.mathml]
  recursive_update: true  # Or the theme options below would drop the Colab buttons.
  config:
    html_math_renderer: mathml
    nb_execution_raise_on_error: true
    nb_render_markdown_format: myst
    nb_output_stderr: remove  # Download bars and library notices.
    myst_heading_anchors: 2
    html_theme_options:
      navbar_persistent: []  # The sidebar has the search box already.
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_js_files: [tables.js, search.js]
