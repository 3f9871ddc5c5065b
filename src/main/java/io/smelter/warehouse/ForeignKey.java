package io.smelter.warehouse;

import io.smelter.sql.TableName;
import java.util.List;

/**
 * A constraint by which the rows of {@code child} point at those of {@code parent}.
 *
 * @param restore the statements that make it again, on an engine that can drop it
 */
public record ForeignKey(String name, TableName child, TableName parent, List<String> restore) {}
