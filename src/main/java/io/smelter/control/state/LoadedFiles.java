package io.smelter.control.state;

import static java.util.stream.Collectors.joining;

import io.smelter.control.Inserts;
import io.smelter.sql.SqlType;
import io.smelter.sql.TableName;
import io.smelter.warehouse.Dialect;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.stream.Stream;

/** Reads and writes {@code etl.files}, which has a row for each version of each file that a table has loaded. */
public record LoadedFiles(Session session) {
    private static final int NAMES_PER_DELETE = 100;

    /** Lists the files that a table has loaded, oldest first. */
    public List<LoadedFile> of(TableName target) {
        return session.query(
                "select file_name, stamp, fingerprint from etl.files where target = ? order by load_id",
                row -> new LoadedFile(row.getString(1), row.getString(2), row.getString(3)),
                target.key());
    }

    /** Records the files. A renamed file's record replaces those under its former name. */
    public void add(TableName target, List<LoadedFile> files, long loadId) {
        Dialect dialect = session.dialect();
        List<String> former = files.stream()
                .flatMap(file -> Stream.ofNullable(file.formerName()))
                .toList();
        for (int from = 0; from < former.size(); from += NAMES_PER_DELETE) {
            session.execute(former.stream()
                    .skip(from)
                    .limit(NAMES_PER_DELETE)
                    .map(name -> dialect.equal("file_name", dialect.text(name), SqlType.TEXT))
                    .collect(joining(
                            " or ",
                            "delete from etl.files where target = " + dialect.text(target.key()) + " and (",
                            ")")));
        }
        Inserts.into(
                session,
                "etl.files (target, file_name, stamp, fingerprint, load_id)",
                files.stream()
                        .map(file -> Stream.of(target.key(), file.name(), file.stamp(), file.fingerprint())
                                .map(session.dialect()::text)
                                .collect(joining(", ", "", ", " + loadId)))
                        .toList());
    }

    public void forget(TableName target) {
        session.execute("delete from etl.files where target = ?", target.key());
    }
}
