package io.smelter.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.restassured.RestAssured;
import io.smelter.testing.Launcher;
import io.smelter.testing.Launcher.Result;
import io.smelter.testing.Sandbox;
import io.smelter.testing.SourceDatabase;
import io.smelter.testing.TestEngine;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The archive, unpacked outside the checkout into a folder with a space in its name. */
class ArchiveIT {
    private static Path home;

    @BeforeAll
    static void unpack(@TempDir Path temporary) throws IOException {
        Optional<Path> archive;
        try (Stream<Path> built = Files.list(Path.of("target"))) {
            archive = built.filter(file -> file.toString().endsWith(".tar.gz")).findFirst();
        }
        assumeTrue(archive.isPresent(), "A build with -Dquick makes no archive.");
        home = Files.createDirectory(temporary.resolve("Program Files"));
        Result unpacked = Launcher.run(new ProcessBuilder(
                "tar", "-xzf", archive.get().toString(), "-C", home.toString(), "--strip-components=1"));
        assertThat(unpacked.exit()).as(unpacked.err()).isZero();
    }

    @Test
    void loadsQueriesAndServesItsExample() {
        assertThat(Launcher.run(smelter("run")).out()).contains("succeeded");

        Result query = Launcher.run(smelter("sql", "--csv", "select count(*) > 0 as sold from gold.fact_sales"));
        assertThat(query).isEqualTo(new Result(0, "sold\ntrue\n", ""));

        try (Launcher service = Launcher.start(smelter("serve", "--port", "0"))) {
            String url = service.awaitLog("Listening on (\\S+)").group(1);
            RestAssured.post(url + "/api/layers/gold/runs?wait=3m").then().statusCode(200);
            assertThat(service.stop().err()).doesNotContain("WARNING:");
        }
    }

    @Test
    void holdsTheManualTheExamplesAndALauncherForWindows() {
        assertThat(home.resolve("docs/installing.md")).isNotEmptyFile();
        assertThat(home.resolve("examples/bakery/smelter.yaml")).isNotEmptyFile();
        assertThat(home.resolve("bin/smelter.cmd")).content().startsWith("@echo off\r\n");
    }

    @Test
    void usesADriverInItsFolderAndStillSharesClasses(@TempDir Path folder) throws IOException, URISyntaxException {
        SourceDatabase erp = new SourceDatabase("jdbc:sqlite:" + folder.resolve("erp.db"))
                .execute("create table t (n int)", "insert into t values (7)");
        try (Sandbox sandbox = new Sandbox(TestEngine.DUCKDB, folder)) {
            sandbox.project("smelter.yaml", erp.settings())
                    .project("bronze/t.yaml", "source: {connection: erp, table: t}");
            ProcessBuilder command = Launcher.command(sandbox, "run");
            command.command().set(0, home.resolve("bin/smelter").toString());
            Result without = Launcher.run(command);
            Class<?> driver = org.sqlite.JDBC.class;
            Path jar = Path.of(
                    driver.getProtectionDomain().getCodeSource().getLocation().toURI());
            Files.copy(jar, home.resolve("drivers/any name.jar"));
            command.environment().put("JAVA_OPTS", "-Xlog:class+load:stdout");

            Result with = Launcher.run(command);

            assertThat(without.out() + without.err()).contains("drivers folder");
            assertThat(with.exit()).as(with.err()).isZero();
            // One that the JDK does not share itself. Java 17 shares no jar's classes from a path with a space.
            assertThat(with.out()).contains("java.sql.Driver source: shared objects file");
            assertThat(sandbox.value("select n from bronze.t")).isEqualTo("7");
        }
    }

    private static ProcessBuilder smelter(String... arguments) {
        ProcessBuilder command = new ProcessBuilder(home.resolve("bin/smelter").toString()).directory(home.toFile());
        command.command().addAll(List.of(arguments));
        command.environment().keySet().removeIf(name -> name.startsWith("SMELTER_"));
        return command;
    }

    @Test
    void entraIdNeedsNoJarAndDriversShareAClassPath(@TempDir Path folder) throws IOException {
        try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(home.resolve("drivers/probe.jar")));
                Sandbox sandbox = new Sandbox(TestEngine.DUCKDB, folder)) {
            for (Class<?> type : List.of(ProbeDriver.class, ProbeDriver.Sockets.class)) {
                String name = type.getName().replace('.', '/') + ".class";
                jar.putNextEntry(new JarEntry(name));
                try (InputStream bytes = type.getResourceAsStream("/" + name)) {
                    bytes.transferTo(jar);
                }
            }
            jar.putNextEntry(new JarEntry("META-INF/services/java.sql.Driver"));
            jar.write(ProbeDriver.class.getName().getBytes(StandardCharsets.UTF_8));
            jar.finish();
            sandbox.project("smelter.yaml", """
                    connections:
                      probe: {url: "jdbc:probe:"}
                      built_in: {url: "jdbc:sqlserver://127.0.0.1:1;user=u;password=p;loginTimeout=1;socketFactoryClass=%s"}
                    """.formatted(ProbeDriver.Sockets.class.getName()))
                    .project("bronze/a.yaml", "source: {connection: probe, table: t}\nretries: 0")
                    .project("bronze/b.yaml", "source: {connection: built_in, table: t}\nretries: 0");
            ProcessBuilder command = Launcher.command(sandbox, "run");
            command.command().set(0, home.resolve("bin/smelter").toString());

            assertThat(Launcher.run(command).out())
                    .contains("MSAL4J true, JdkHttpClient", "The probe was asked for a socket");
        }
    }
}
