# For `mkdocs serve`, `mkdocs build` and `mkdocs gh-deploy`. The site's settings are in
# daywiki.toml, under [site]. While the name below is "daywiki", the folder names the site.
site_name: daywiki
docs_dir: knowledge
plugins:
  - daywiki
