package io.smelter.project.read;

import io.smelter.project.Problems;
import io.smelter.project.ProjectEnvironment;
import io.smelter.project.yaml.Setting;
import io.smelter.sql.Engine;
import io.smelter.sql.Names;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The files of one table: a general one, and those for single engines. All are looked at whichever engine runs, so that a
 * mask that production would lose is found on a laptop.
 */
record Variants(List<DefinitionFile> files, ProjectEnvironment projectEnvironment, Problems problems) {
    /**
     * Gives the file whose header applies. A variant without one replaces only the SQL, and keeps the general file's
     * keys.
     */
    DefinitionFile headerOf(DefinitionFile file) {
        return file.yaml().isPresent()
                ? file
                : files.stream()
                        .filter(general -> general.engine() == null && general.isSql())
                        .findFirst()
                        .orElse(file);
    }

    void report() {
        for (DefinitionFile file : files) {
            if (file.isSql()
                    && MisplacedHeaders.anyIn(
                            file.withoutHeader(),
                            Objects.requireNonNullElse(file.engine(), projectEnvironment.engine()))) {
                problems.add(
                        file.place(),
                        "The header must come first, open with /*--- and close with ---*/. Keys in any other comment"
                                + " would be ignored: move them into the one header, or reword the comment.");
            }
            if (files.size() > 1 && isReadBySomeEngine(file)) {
                reportLostMasks(file);
            }
        }
    }

    /** Says whether any engine uses the file. The general file is used by every engine that has no variant. */
    private boolean isReadBySomeEngine(DefinitionFile file) {
        return file.engine() != null
                || Stream.of(Engine.values())
                        .anyMatch(engine -> files.stream().noneMatch(other -> other.engine() == engine));
    }

    private void reportLostMasks(DefinitionFile variant) {
        List<String> own = maskedIn(headerOf(variant));
        for (DefinitionFile other : files) {
            maskedIn(other).stream()
                    .filter(column -> !Names.contains(own, column))
                    .forEach(column -> problems.add(
                            variant.place(),
                            "This variant has no mask on '" + column + "', which " + other.path()
                                    + " masks. Give it the same mask."));
        }
    }

    /** Lists the file's masked columns. Its other problems are reported by the engine that reads it. */
    private List<String> maskedIn(DefinitionFile file) {
        return Setting.parse(file.path(), file.yaml().orElse(""), projectEnvironment, new Problems())
                .get("columns")
                .entries()
                .stream()
                .filter(column -> column.get("mask").isPresent())
                .map(Setting::key)
                .toList();
    }
}
