site_name: Parcelhook
docs_dir: knowledge
plugins:
  - daywiki
