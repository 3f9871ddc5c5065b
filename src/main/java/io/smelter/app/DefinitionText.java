package io.smelter.app;

import io.smelter.project.Secrets;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.yaml.YamlSecrets;

/** Hides the secrets in a definition's text, and keeps its line numbers. */
final class DefinitionText {
    private DefinitionText() {}

    static String withoutSecrets(Table table) {
        return table.source() instanceof Source.Url url
                ? Secrets.hide(Secrets.hideInSql(YamlSecrets.hideInRequest(table.definition())), url.secrets().stream())
                : Secrets.hideInSql(table.definition());
    }
}
