package io.smelter.sql;

import static io.smelter.sql.Names.fold;
import static io.smelter.sql.Names.quote;

import io.smelter.error.Message;
import java.util.List;

/** A schema-qualified name. It keeps its spelling, and is equal to any other letter case of it. */
public record TableName(String schema, String table) implements Message.Safe {

    /** The name that has this {@link #key}. */
    public static TableName ofKey(String key) {
        int dot = key.indexOf('.');
        return new TableName(key.substring(0, dot), key.substring(dot + 1));
    }

    /** Makes a name from its dotted parts. A schema that is left out is the engine's default. */
    public static TableName of(List<String> parts, Engine engine) {
        int last = parts.size() - 1;
        String schema = last > 0 ? parts.get(last - 1) : "";
        return new TableName(schema.isEmpty() ? engine.defaultSchema() : schema, parts.get(last));
    }

    public String quoted() {
        return quote(schema) + "." + quote(table);
    }

    /** Gives the lower-case name under which the control tables file it. */
    public String key() {
        return fold(toString());
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof TableName name && key().equals(name.key());
    }

    @Override
    public int hashCode() {
        return key().hashCode();
    }

    @Override
    public String toString() {
        return schema + "." + table;
    }
}
