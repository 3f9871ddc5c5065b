package io.smelter.cli;

import static io.smelter.testing.WebServer.Answer.csv;
import static io.smelter.testing.WebServer.Answer.status;
import static org.assertj.core.api.Assertions.assertThat;

import io.smelter.testing.Launcher;
import io.smelter.testing.Sandbox;
import io.smelter.testing.TestEngine;
import io.smelter.testing.WebServer;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** URL sources over TLS, with a certificate for 127.0.0.1 that only the launched process is told to trust. */
class HttpsIT {
    private static final String PASSWORD = "for-tests";

    private static SSLContext selfSigned(Path store) throws Exception {
        ProcessBuilder keytool = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-keystore", store.toString());
        keytool.command()
                .addAll(List.of(("-genkeypair -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 -storepass " + PASSWORD)
                        .split(" ")));
        assertThat(Launcher.run(keytool).exit()).isZero();
        KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        keys.init(KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), null, null);
        return tls;
    }

    private static String table(String url) {
        return "source: {url: '" + url + "'}\nretries: 0";
    }

    @Test
    void onlyATrustedCertificateOfTheHostIsTaken(@TempDir Path folder) throws Exception {
        Path store = folder.resolve("store.p12");
        try (WebServer secure = new WebServer(selfSigned(store));
                WebServer plain = new WebServer();
                Sandbox sandbox = new Sandbox(TestEngine.DUCKDB, folder)) {
            secure.answers(request -> request.uri().getPath().equals("/t")
                    ? csv("id\n1\n")
                    : status(302).with("Location", plain.url("/t")));
            assertThat(sandbox.project("bronze/t.yaml", table(secure.url("/t"))).failure())
                    .contains("its certificate may not be trusted");
            sandbox.stop();

            sandbox.project("bronze/misnamed.yaml", table(secure.url("/t").replace("127.0.0.1", "localhost")))
                    .project("bronze/downgraded.yaml", table(secure.url("/moved")))
                    .variable(
                            "JAVA_OPTS",
                            "-Djavax.net.ssl.trustStore=" + store + " -Djavax.net.ssl.trustStorePassword=" + PASSWORD);
            Launcher.Result result = Launcher.run(sandbox, "run");

            assertThat(result.out() + result.err())
                    .containsPattern("misnamed.*could not agree on TLS")
                    .containsPattern("downgraded.*from https to http");
            assertThat(sandbox.rows("select id from bronze.t")).containsExactly("1");
            assertThat(secure.asked()).containsExactlyInAnyOrder("/t", "/moved");
            assertThat(plain.asked()).isEmpty();
        }
    }
}
