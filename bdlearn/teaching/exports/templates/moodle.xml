<?xml version="1.0" encoding="UTF-8"?>
{# Moodle drops a space between two entities, so HTML goes in CDATA. It cannot end that: its own ">" are escaped. #}
{% macro text() %}<text><![CDATA[{{ varargs | map("html") | join | safe }}]]></text>{% endmacro %}
<quiz>
{% for group in groups %}
  {# A category of draws is what a quiz picks a random question from. Two slashes stand for one in a name. #}
  {% set path = [title, group[0].id] if group[1:] else [title] %}
  <question type="category"><category><text>$course$/top/{{ path | map("replace", "/", "//") | join("/") }}</text></category></question>
  {% for posed in group %}
  <question type="multichoice">
    <name><text>{{ posed.id }}{% if group[1:] %} ({{ loop.index }}){% endif %}</text></name>
    <questiontext format="html">{{ text(posed.vignette, posed.ask) }}</questiontext>
    <generalfeedback format="html">{{ text(posed.options[posed.key].why) }}</generalfeedback>
    <defaultgrade>1</defaultgrade><single>true</single><shuffleanswers>true</shuffleanswers><answernumbering>ABCD</answernumbering>
    {% for option in posed.options %}
    <answer format="html" fraction="{{ 100 if loop.index0 == posed.key else 0 }}">
      {{ text(option.text) }}
      <feedback format="html">{{ text(option.why) }}</feedback>
    </answer>
    {% endfor %}
    <tags>{% for topic in posed.topics %}<tag><text>{{ topic }}</text></tag>{% endfor %}</tags>
  </question>
  {% endfor %}
{% endfor %}
</quiz>
