package io.smelter.project;

import io.smelter.sql.Engine;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the meaning of a project's files depends on besides their text.
 *
 * @param database the warehouse's database, by which a three-part name is told from one in another database
 * @param variables the values of {@code ${VAR}}
 */
public record ProjectEnvironment(Engine engine, @Nullable String database, Map<String, String> variables) {}
