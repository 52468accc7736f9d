site_name: Seedbed
theme:
  name: material
  font: false
  features: [navigation.instant]
plugins: [search, pywidget]
