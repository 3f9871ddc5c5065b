package io.smelter.sql;

import org.jspecify.annotations.Nullable;

/**
 * A place where SQL may name a table, view or function.
 *
 * @param database the part before the schema, if one is written
 * @param start where the schema (or the bare name) begins in the text
 * @param isRowSource whether it stands where a table would
 */
public record Mention(@Nullable String database, TableName name, int start, int end, int line, boolean isRowSource) {}
