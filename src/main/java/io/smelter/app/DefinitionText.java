package io.smelter.app;

import io.smelter.project.Secrets;
import io.smelter.project.Source;
import io.smelter.project.Table;
import java.util.stream.Stream;

/** Hides the secrets in a definition's text, and keeps its line numbers. */
final class DefinitionText {
    private DefinitionText() {}

    static String withoutSecrets(Table table) {
        return Secrets.hide(
                Secrets.hideInSql(table.definition()),
                table.source() instanceof Source.Url url ? url.secrets().stream() : Stream.empty());
    }
}
