package io.smelter.api;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;

import io.quarkus.security.AuthenticationFailedException;
import io.quarkus.security.identity.IdentityProviderManager;
import io.quarkus.security.identity.SecurityIdentity;
import io.quarkus.security.runtime.QuarkusPrincipal;
import io.quarkus.security.runtime.QuarkusSecurityIdentity;
import io.quarkus.test.Mock;
import io.quarkus.test.junit.QuarkusTest;
import io.quarkus.vertx.http.runtime.security.ChallengeData;
import io.quarkus.vertx.http.runtime.security.HttpAuthenticationMechanism;
import io.restassured.RestAssured;
import io.restassured.response.ValidatableResponse;
import io.restassured.specification.RequestSpecification;
import io.smallrye.mutiny.Uni;
import io.smelter.api.security.ListenerConfig;
import io.smelter.app.Options;
import io.smelter.testing.Sandbox;
import io.smelter.testing.TestEngine;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The service inside the test's JVM, with beans that the packaged application does not have. */
@QuarkusTest
@Tag("quarkus")
class HttpServiceTest {
    private static final String SECRET = "0123456789-${not}\\expanded";
    private static final String PART =
            "--B\r\nContent-Disposition: form-data; name=\"file\"; filename=\"t.csv\"\r\n\r\n";

    static class TestBeans {
        @Produces
        @Mock
        @Singleton
        Options options() throws IOException {
            return new Sandbox(TestEngine.DUCKDB, Files.createTempDirectory("smelter"))
                    .variable("SMELTER_MAX_PUSH_MB", "1")
                    .project("bronze/t.yaml", "source: push\nwrite: append\ncolumns: {id: int}")
                    .options();
        }

        void delete(@Disposes Options options) throws IOException {
            PathUtils.deleteDirectory(options.project().getParent());
        }

        @Produces
        @Mock
        @Singleton
        ListenerConfig listenerConfig() {
            return ListenerConfig.of(null, 0, Map.of("SMELTER_TOKENS", "dana:data:" + SECRET));
        }
    }

    /** Takes the token {@code sso:ROLE}, and fails any other as single sign-on would. */
    @Singleton
    static class OtherMechanism implements HttpAuthenticationMechanism {
        @Override
        public Uni<SecurityIdentity> authenticate(RoutingContext context, IdentityProviderManager providers) {
            String header = context.request().getHeader("Authorization");
            if (header == null) {
                return Uni.createFrom().nullItem();
            }
            return header.startsWith("Bearer sso:")
                    ? Uni.createFrom()
                            .item(QuarkusSecurityIdentity.builder()
                                    .setPrincipal(new QuarkusPrincipal("ann"))
                                    .addRole(header.substring("Bearer sso:".length()))
                                    .build())
                    : Uni.createFrom().failure(new AuthenticationFailedException());
        }

        @Override
        public Uni<ChallengeData> getChallenge(RoutingContext context) {
            return Uni.createFrom().nullItem();
        }
    }

    @Path("/api/unannotated")
    public static class Unannotated {
        @GET
        public String get() {
            return "open";
        }
    }

    private static RequestSpecification as(String token) {
        return given().header("Authorization", "Bearer " + token);
    }

    private static ValidatableResponse upload(String form) {
        return as(SECRET)
                .header("Content-Type", "multipart/form-data; boundary=\"B\"")
                .body(form.getBytes(StandardCharsets.UTF_8))
                .post("/api/tables/bronze.t/data")
                .then();
    }

    private static int rows() {
        return as(SECRET).get("/api/tables/bronze.t").path("rowCount");
    }

    @Test
    void anEndpointThatNamesNoRoleIsRefusedEvenToTheHighest() {
        as(SECRET)
                .get("/api/unannotated")
                .then()
                .statusCode(403)
                .body("code", equalTo("FORBIDDEN"), "detail", containsString("@RolesAllowed"));
    }

    @Test
    void anUnknownTokenIsLeftToOtherMechanismsWhoseRolesIncludeTheLowerOnes() {
        as(SECRET).get("/api/me").then().body("name", equalTo("dana"), "role", equalTo("data"));
        as("sso:operator").get("/api/me").then().body("name", equalTo("ann"), "role", equalTo("operator"));
        as("sso:operator")
                .get("/api/tables/bronze.t/rows")
                .then()
                .statusCode(403)
                .body("detail", containsString("needs the role 'data'"));
        as("sso:guest").get("/api/me").then().statusCode(403).body("detail", containsString("has no role"));
    }

    @Test
    void aTokenThatNoMechanismKnowsGetsAProblem() {
        as("wrong")
                .get("/api/me")
                .then()
                .statusCode(401)
                .header("WWW-Authenticate", containsString("invalid_token"))
                .contentType("application/problem+json");
    }

    @ParameterizedTest
    @CsvSource({"'', 401", "'Authorization: Bearer sso:viewer', 403"})
    void aPushIsRefusedBeforeItsBodyIsSent(String authorization, int status) throws IOException {
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), RestAssured.port)) {
            socket.setSoTimeout(30_000);
            socket.getOutputStream()
                    .write(("POST /api/tables/bronze.t/data HTTP/1.1\r\nHost: localhost\r\nContent-Type: text/csv\r\n"
                                    + "Expect: 100-continue\r\nContent-Length: 100\r\n" + authorization + "\r\n\r\n")
                            .getBytes(StandardCharsets.UTF_8));

            assertThat(new String(socket.getInputStream().readNBytes(12), StandardCharsets.UTF_8))
                    .isEqualTo("HTTP/1.1 " + status);
        }
    }

    @Test
    void aFormLoadsOnlyIfItIsOneWholeFileWithinTheLimit() {
        upload(PART + "id\r\n1\r\n2\r\n--B--\r\n").statusCode(200).body("steps[0].rows.inserted", equalTo(2));

        upload(PART + "id\r\n3\r\n4\r\n").statusCode(400).body("detail", containsString("whole"));
        upload(PART + "id\r\n3\r\n--B").statusCode(400);
        upload(PART + "id\r\n3\r\n" + PART + "id\r\n4\r\n--B--\r\n")
                .statusCode(400)
                .body("detail", containsString("one file"));
        upload("id\r\n3\r\n").statusCode(400).body("detail", containsString("one file"));
        upload("--B--\r\n").statusCode(400).body("detail", containsString("one file"));
        upload(PART + "id\n" + "3\n".repeat(700_000) + "\r\n--B--\r\n")
                .statusCode(413)
                .body("code", equalTo("TOO_LARGE"));

        assertThat(rows()).isEqualTo(2);
    }
}
