package io.smelter.app;

import io.smelter.project.Settings;
import io.smelter.project.graph.Project;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run can select, and the params that it takes.
 *
 * @param layers in order
 * @param tables in load order
 */
public record ProjectView(List<String> layers, List<String> groups, List<String> tables, List<DeclaredParam> params) {

    /** A param. Its default is the project's own text, such as {@code today}. */
    public record DeclaredParam(
            String name, String type, @Nullable String defaultValue) {}

    static ProjectView of(Project project) {
        Settings settings = project.settings();
        return new ProjectView(
                settings.layers(),
                settings.groups().stream().map(Settings.Group::name).toList(),
                project.tables().stream().map(table -> table.name().key()).toList(),
                settings.params().stream()
                        .map(param ->
                                new DeclaredParam(param.name(), param.type().toString(), param.defaultText()))
                        .toList());
    }
}
