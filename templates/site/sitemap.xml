<?xml version="1.0" encoding="utf-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for page in hubs %}
<url><loc>{{ site.url }}{{ page }}</loc></url>
{% endfor %}
{% for page, date in pages %}
<url><loc>{{ site.url }}{{ page }}</loc>{% if date %}<lastmod>{{ date }}</lastmod>{% endif %}</url>
{% endfor %}
</urlset>
