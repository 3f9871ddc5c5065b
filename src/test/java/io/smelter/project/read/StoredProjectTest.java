package io.smelter.project.read;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.project.ProjectEnvironment;
import io.smelter.project.ProjectFiles;
import io.smelter.project.Source;
import io.smelter.project.Table;
import io.smelter.project.graph.Project;
import io.smelter.sql.Engine;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class StoredProjectTest {
    private static final ProjectEnvironment HERE =
            new ProjectEnvironment(Engine.DUCKDB, null, Map.of("HOOK", "http://h.example/x"));
    private static final String SETTINGS = "smelter.yaml";
    private static final String TABLE = "bronze/a.yaml";

    static Stream<Arguments> secrets() {
        return Stream.of(
                Arguments.of(SETTINGS, "connections: {erp: {url: 'jdbc:x://h/d', password: Wombat}}"),
                Arguments.of(
                        SETTINGS,
                        "connections: {erp: {url: 'jdbc:x://h/d', \"password\": 'it''s \"Wombat\" # \\ $1'}}"),
                Arguments.of(SETTINGS, "connections: {erp: {url: 'jdbc:x://h/d', password: '${PW:Wombat}'}}"),
                Arguments.of(
                        SETTINGS,
                        "connections: {erp: {url: 'jdbc:sqlserver://h;password={a;}}Wombat};databaseName=d'}}"),
                Arguments.of(SETTINGS, "connections: {erp: {url: '${URL:jdbc:x://h/d?sslpassword=Wombat}'}}"),
                Arguments.of(SETTINGS, "connections: {erp: {url: 'jdbc:mysql://etl:Wombat@h/d'}}"),
                Arguments.of(SETTINGS, "connections: {erp: {url: 'jdbc:oracle:thin:etl/Wombat@h:1521:d'}}"),
                Arguments.of(SETTINGS, """
                        # 🔑 It was Wombat0.
                        connections:
                          a: &login {url: "jdbc:x://h/a#b", user: &same Wombat, password: *same} # or Wombat1
                          b: {<<: *login, url: "jdbc:x://h/b"}
                          c:
                            <<: {password: Wombat2}
                            password: >- # not Wombat3
                              Wombat
                              Wombat

                            url: jdbc:x://h/c
                        notify:
                          - url: ${HOOK}
                          - url: "http://h.example/\\
                              Wombat"
                            when: [succeeded]
                          - {url: "${OTHER:http://h.example/Wombat}"}
                        groups: {}
                        """),
                Arguments.of(SETTINGS, "notify:\r\n  url: http://h.example/Wombat # Wombat\r\nkeep_runs: 9d\r\n"),
                Arguments.of("bronze/a.sql", """
                        /*--- write: script ---*/ attach 'postgresql://etl:a@Wombat@h:5432/d' as erp;
                        create secret s (type http, bearer_token 'Wombat');
                        create secret t (type azure, connection_string 'AccountName=a;AccountKey=Wombat==');
                        create login a with password\t=\t'Wombat'
                        """),
                Arguments.of(TABLE, "source: {url: 'https://h.example/a.csv?day=1&api_key=Wombat'}"),
                Arguments.of(TABLE, "source: {url: 'https://h.example/a.csv?X-Amz-Signature=${SIG:Wombat}'}"),
                Arguments.of(TABLE, "source: {url: 'https://h.example/${BOT_TOKEN:Wombat}/a.csv'}"),
                Arguments.of(
                        TABLE,
                        "source: {url: 'https://h.example/a.csv', headers: {Authorization: Bearer Wombat, Cookie: s=Wombat}}"),
                Arguments.of(
                        "bronze/a.sql",
                        "/*---\nwrite: script\n---*/\ncreate login a with password = 'Wombat';\n"
                                + "create secret s (type s3, secret 'Wombat');\nattach 'host=h password=Wombat' as erp"));
    }

    private static ProjectFiles files(String path, String text) {
        return new ProjectFiles(new TreeMap<>(Map.of(path, text)));
    }

    /** All that a load takes from the places in which secrets stand, with the lines that messages give. */
    private static List<Object> meaning(ProjectFiles files) {
        Project project = ProjectReader.parse(files, HERE);
        return List.of(
                project.settings().connections(),
                project.settings().webhooks(),
                project.tables().stream().map(Table::logic).toList(),
                project.tables().stream()
                        .map(table -> table.source() instanceof Source.Url url ? List.of(url.url(), url.headers()) : "")
                        .toList());
    }

    @ParameterizedTest
    @MethodSource("secrets")
    void aSecretIsNotStoredOrHashedAndComesBackFromTheOwnProject(String path, String text) {
        StoredProject stored = new StoredProject(files(path, text));
        String kept = requireNonNull(stored.files().texts().get(path));
        ProjectFiles rotated = files(path, text.replace("Wombat", "Numbat77"));

        assertThat(kept).doesNotContain("Wombat").hasLineCount((int)
                text.lines().count());
        assertThat(new StoredProject(rotated).hash()).isEqualTo(stored.hash());
        assertThat(meaning(new StoredProject(rotated).withSecrets(stored.files())))
                .isEqualTo(meaning(rotated));
        assertThat(signature(rotated)).isEqualTo(signature(files(path, text)));
    }

    private static InputSignature signature(ProjectFiles files) {
        return InputSignature.of(ProjectReader.parse(files, HERE), Path.of("data"), HERE);
    }

    @Test
    void onlyACredentialInAQueryIsLeftOutOfTheLogic() {
        assertThat(logic("api_key=one&keyword=a"))
                .isEqualTo(logic("api_key=two&keyword=a"))
                .doesNotContain("one");
        for (String name : List.of("keyword", "author", "sort_key", "token_symbol", "design", "bypass")) {
            assertThat(logic(name + "=a")).isNotEqualTo(logic(name + "=b"));
        }
    }

    private static String logic(String query) {
        return ProjectReader.parse(files(TABLE, "source: {url: 'https://h.example/a.csv?" + query + "'}"), HERE)
                .tables()
                .get(0)
                .logic()
                .text();
    }
}
