title: How Wiring Shapes Learning
author: the How Wiring Shapes Learning contributors
copyright: "2027"
only_build_toc_files: true

# swlib.book runs the chapters through papermill, and lists the .bib files under chapters/.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

repository:
  url: ""

launch_buttons:
  notebook_interface: ""
  binderhub_url: ""
  colab_url: ""

html:
  favicon: chapters/_static/favicon.svg
  home_page_in_navbar: false

sphinx:
  extra_extensions: [sphinx.ext.autodoc, sphinx.ext.napoleon, swlib.book._builder.extension]
  recursive_update: true
  config:
    autodoc_default_options: {member-order: bysource}
    autodoc_mock_imports: [sklearn]
    autodoc_inherit_docstrings: false
    autodoc_typehints: description
    autodoc_typehints_description_target: documented
    autodoc_preserve_defaults: true
    autosummary_generate: false
    napoleon_google_docstring: false
    napoleon_use_ivar: true
    copybutton_prompt_text: '>>> ?|\.\.\. |\.\.\.$'
    copybutton_prompt_is_regexp: true
    nitpick_ignore_regex: [["py:class", "T|Value"]] # type parameters
    default_role: code
    toc_object_entries: false
    bibtex_reference_style: author_year
    html_context:
      default_mode: auto
    html_static_path: [chapters/_static]
    html_css_files: [book.css]
    html_js_files: [book.js]
    html_theme_options:
      navbar_persistent: [] # the default adds a second search bar and kills the phone menu
    mathjax_path: mathjax/tex-svg-full.js
    mathjax3_config:
      options:
        enableMenu: false # the menu would load files that are not bundled
    myst_heading_anchors: 3
    nb_mime_priority_overrides: [[dummy, text/html, 10]] # for the check before a long build
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
