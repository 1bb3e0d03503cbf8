<?xml version="1.0" encoding="UTF-8"?>
{# Canvas unwraps a bare paragraph and then treats it as plain text, entities and all. A class stops that. #}
{% macro material() %}<material><mattext texttype="text/html">{{ '<div class="bdlearn">' ~ varargs | map("html") | join ~ "</div>" }}</mattext></material>{% endmacro %}
{% macro field(label, entry) %}<qtimetadatafield><fieldlabel>{{ label }}</fieldlabel><fieldentry>{{ entry }}</fieldentry></qtimetadatafield>{% endmacro %}
{% macro chosen(place) %}<conditionvar><varequal respident="response1">a{{ place }}</varequal></conditionvar>{% endmacro %}
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="{{ quiz }}" title="{{ title }}"><section ident="root_section">
{% for group in groups %}
{% set ident = quiz ~ "_" ~ loop.index %}
{% if group[1:] %}
<section ident="{{ ident }}" title="{{ group[0].id }}">
  <selection_ordering><selection><selection_number>1</selection_number><selection_extension><points_per_item>1</points_per_item></selection_extension></selection></selection_ordering>
{% endif %}
  {% for posed in group %}
  <item ident="{{ ident }}_{{ loop.index }}" title="{{ posed.id }}{% if group[1:] %} ({{ loop.index }}){% endif %}">
    <itemmetadata><qtimetadata>{{ field("question_type", "multiple_choice_question") }}{{ field("points_possible", 1) }}</qtimetadata></itemmetadata>
    <presentation>
      {{ material(posed.vignette, posed.ask) }}
      <response_lid ident="response1" rcardinality="Single"><render_choice>
        {% for option in posed.options %}
        <response_label ident="a{{ loop.index0 }}">{{ material(option.text) }}</response_label>
        {% endfor %}
      </render_choice></response_lid>
    </presentation>
    <resprocessing>
      <outcomes><decvar varname="SCORE" vartype="Decimal" minvalue="0" maxvalue="100"/></outcomes>
      <respcondition continue="Yes"><conditionvar><other/></conditionvar><displayfeedback feedbacktype="Response" linkrefid="general_fb"/></respcondition>
      {% for option in posed.options %}
      <respcondition continue="Yes">{{ chosen(loop.index0) }}<displayfeedback feedbacktype="Response" linkrefid="a{{ loop.index0 }}_fb"/></respcondition>
      {% endfor %}
      {# Canvas takes an option's weight from the last condition that names it. #}
      <respcondition continue="No">{{ chosen(posed.key) }}<setvar action="Set" varname="SCORE">100</setvar></respcondition>
    </resprocessing>
    <itemfeedback ident="general_fb"><flow_mat>{{ material(posed.options[posed.key].why) }}</flow_mat></itemfeedback>
    {% for option in posed.options %}
    <itemfeedback ident="a{{ loop.index0 }}_fb"><flow_mat>{{ material(option.why) }}</flow_mat></itemfeedback>
    {% endfor %}
  </item>
  {% endfor %}
{% if group[1:] %}
</section>
{% endif %}
{% endfor %}
</section></assessment>
</questestinterop>
