package dev.culvert.server.api;

import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializable;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Primitives;
import dev.culvert.store.json.Fields;
import dev.culvert.store.json.Json;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.Arrays;

/** Derives JSON Schemas from the records that the API reads and writes. */
final class Schemas {
  private final ObjectNode components;

  Schemas(ObjectNode components) {
    this.components = components;
  }

  static ObjectNode listOf(JsonNode element) {
    return typed("array").set("items", element);
  }

  ObjectNode of(Type declared) {
    JavaType type = Json.MAPPER.constructType(declared);
    Class<?> raw = Primitives.wrap(type.getRawClass());
    if (raw == Object.class || JsonSerializable.class.isAssignableFrom(raw)) {
      return Json.MAPPER.createObjectNode();
    }
    if (type.isCollectionLikeType()) {
      return listOf(of(type.getContentType()));
    }
    if (type.isMapLikeType()) {
      return typed("object").set("additionalProperties", of(type.getContentType()));
    }
    if (raw.isEnum()) {
      return typed("string").set("enum", Json.MAPPER.valueToTree(raw.getEnumConstants()));
    }
    if (!Fields.variants(raw).isEmpty()) {
      return variants(raw);
    }
    boolean writtenAsText =
        Arrays.stream(raw.getMethods()).anyMatch(each -> each.isAnnotationPresent(JsonValue.class));
    return raw.isRecord() && !writtenAsText ? reference(raw) : scalar(raw);
  }

  private ObjectNode variants(Class<?> sealed) {
    ObjectNode schema = Json.MAPPER.createObjectNode();
    ArrayNode options = schema.putArray("oneOf");
    Fields.variants(sealed)
        .forEach(
            (name, record) -> {
              ObjectNode option = reference(record);
              option.withObject("/properties/" + Fields.tag(sealed)).put("const", name);
              options.add(option);
            });
    return schema;
  }

  private ObjectNode reference(Class<?> record) {
    String name =
        record.getName().substring(record.getPackageName().length() + 1).replace('$', '.');
    if (!components.has(name)) {
      addFields(record, components.putObject(name).put("type", "object"));
    }
    return Json.MAPPER.createObjectNode().put("$ref", "#/components/schemas/" + name);
  }

  private void addFields(Class<?> record, ObjectNode schema) {
    Fields.of(record)
        .forEach(
            (name, component) -> {
              if (component.getAccessor().isAnnotationPresent(JsonUnwrapped.class)
                  && component.getType().isRecord()) {
                addFields(component.getType(), schema);
                return;
              }
              boolean raw = component.getAccessor().isAnnotationPresent(JsonRawValue.class);
              ObjectNode value = of(raw ? Object.class : component.getGenericType());
              ObjectNode properties = schema.withObjectProperty("properties");
              if (Fields.isOptional(component)) {
                properties.putObject(name).putArray("anyOf").add(value).add(typed("null"));
              } else {
                properties.set(name, value);
                schema.withArrayProperty("required").add(name);
              }
            });
  }

  private static ObjectNode scalar(Class<?> type) {
    if (type == Boolean.class) {
      return typed("boolean");
    }
    if (Number.class.isAssignableFrom(type)) {
      return typed(type == Integer.class || type == Long.class ? "integer" : "number");
    }
    return type == Instant.class ? typed("string").put("format", "date-time") : typed("string");
  }

  private static ObjectNode typed(String type) {
    return Json.MAPPER.createObjectNode().put("type", type);
  }
}
