package io.smelter.control;

import static java.util.stream.Collectors.joining;

import io.smelter.sql.TableName;
import io.smelter.warehouse.Session;
import java.util.List;
import java.util.stream.Stream;

/** {@code etl.files}: each content that each path of a table has been loaded with. */
public record LoadedFiles(Session session) {

    /** Oldest first. */
    public List<LoadedFile> of(TableName target) {
        return session.query(
                "select file_name, stamp, fingerprint from etl.files where target = ? order by load_id",
                row -> new LoadedFile(row.getString(1), row.getString(2), row.getString(3)),
                target.key());
    }

    public void add(TableName target, List<LoadedFile> files, long loadId) {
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
