<?xml version="1.0" encoding="utf-8"?>
{% set base = site.url if site.url != "/" else "./" %}
{% set name = site.url if site.url != "/" else "urn:daywiki:" ~ site.title|urlencode ~ ":" %}
<feed xmlns="http://www.w3.org/2005/Atom">
<id>{{ name }}feed.xml</id>
<title>{{ site.title }}</title>
<author><name>{{ site.title }}</name></author>
<updated>{{ entries[0][0].date if entries else "1970-01-01" }}T00:00:00Z</updated>
<link href="{{ base }}"/>
<link href="{{ base }}feed.xml" rel="self"/>
{% for card, news in entries %}
<entry>
<id>{{ name }}{{ card.url }}</id>
<title type="text">{{ card.title }}</title>
<link href="{{ base }}{{ card.url }}"/>
<updated>{{ card.date }}T00:00:00Z</updated>
<summary type="text">{{ news }}</summary>
</entry>
{% endfor %}
</feed>
