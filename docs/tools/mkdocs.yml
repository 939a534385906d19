# The site's settings. book.py supplies its pages and its navigation, and Site.cmake builds it.
site_name: CUDA Stopwatch
site_url: !ENV SITE_URL # The workflow sets it. Only the sitemap and the 404 page need it.
docs_dir: ../pictures # MkDocs needs a folder here. book.py replaces its list of files.
site_dir: ../../build/site
hooks: [book.py]
extra_css: [style.css] # From book.py.
use_directory_urls: false
strict: true
validation: {absolute_links: warn, unrecognized_links: warn, anchors: warn}

theme:
  name: material
  font: false # Otherwise each page would load its fonts from another host.
  icon: {logo: material/timer-outline}
  features: [content.code.copy, navigation.footer, navigation.tabs, search.highlight, toc.integrate]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      toggle: {icon: material/weather-night, name: Dark mode}
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      toggle: {icon: material/weather-sunny, name: Light mode}

plugins:
  search:
    lang: [en, zh]
    # jieba puts \u200b around Chinese words. A word of one character is not indexed, except for 流 (stream),
    # because the theme would search for it in place of any longer word that starts with it.
    separator: '\u200b(?!流)[\u4e00-\u9fff](?=\u200b)|\u200b|[\s\-,:;!?=\[\]()<>"`/，。：；！？、（）“”]+|\.(?!\d)'

markdown_extensions:
  - md_in_html
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}} # GitHub's anchors.
