package io.smelter.control.maintenance;

import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.project.graph.Project;
import io.smelter.sql.SqlText;
import io.smelter.sql.SqlType;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Catalog;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Session;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Brings the control tables up to this release. Version N is {@code migrations/N.sql}, written once for every engine,
 * and then {@code N.ENGINE.sql} where there is one. A released version is never edited.
 */
public final class Migrations {
    static final int LATEST = 2;

    /** The first version that stores no secret. */
    private static final int WITHOUT_SECRETS = 2;

    private static final TableName HISTORY = new TableName(Project.CONTROL_SCHEMA, "migrations");
    private static final Pattern TYPE = Pattern.compile("\\{([a-z]+(\\(\\d+\\))?)}");

    private Migrations() {}

    /** Applies what is missing, in the session's transaction. Replicas that start together take turns. */
    public static void apply(Session session, Instant now) {
        // A check never commits, and would hold the lock against every process that starts meanwhile.
        if (version(session) == LATEST) {
            return;
        }
        Catalog catalog = session.catalog();
        catalog.lock("migrations");
        int version = version(session);
        if (version > LATEST) {
            throw new Failure(
                    ErrorCode.SCHEMA_TOO_NEW,
                    "The control tables are of version {}, from a newer Smelter than this one. Upgrade Smelter.",
                    version);
        }
        if (version == 0) {
            Dialect dialect = session.dialect();
            catalog.createSchemas(List.of(HISTORY.schema()));
            catalog.createTable(
                    HISTORY,
                    List.of(dialect.column("version", SqlType.INT), dialect.column("applied_at", SqlType.TIMESTAMP)));
        }
        for (version++; version <= LATEST; version++) {
            run(session, version + ".sql");
            run(session, version + "." + session.dialect().engine().id() + ".sql");
            if (version == WITHOUT_SECRETS) {
                new StoredSecrets(session).remove();
            }
            session.execute("insert into etl.migrations values (?, ?)", version, now);
        }
    }

    private static int version(Session session) {
        return session.catalog().table(HISTORY).isEmpty()
                ? 0
                : (int) session.number("select max(version) from etl.migrations");
    }

    private static void run(Session session, String script) {
        try (InputStream resource = Migrations.class.getResourceAsStream("/migrations/" + script)) {
            if (resource != null) {
                Dialect dialect = session.dialect();
                String sql = TYPE.matcher(new String(resource.readAllBytes(), StandardCharsets.UTF_8))
                        .replaceAll(type -> dialect.typeName(SqlType.parse(type.group(1))));
                new SqlText(sql, dialect.engine())
                        .batches()
                        .forEach(batch -> session.execute(batch.sql().text()));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
