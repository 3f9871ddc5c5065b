package io.smelter.warehouse;

import io.smelter.warehouse.sqlserver.SqlServerDialect;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Stands where SQL Server would, and writes down what it is sent. Anything that works through a {@link Session} can run
 * against it, except a bulk copy. A query returns no rows unless it has been given an answer.
 */
public final class RecordingServer {
    private record Answer(String fragment, List<String> labels, List<List<String>> rows) {}

    private final List<Answer> answers = new ArrayList<>();
    private final StringBuilder transcript = new StringBuilder();

    /**
     * Answers the statements that contain the fragment; the latest answer that fits wins.
     *
     * @param labels the columns with | between them, each with its type if it is to be described: {@code n decimal 12 2}
     * @param rows their values with | between them
     */
    public RecordingServer answer(String fragment, String labels, String... rows) {
        answers.add(
                0,
                new Answer(
                        fragment,
                        cells(labels),
                        Stream.of(rows).map(RecordingServer::cells).toList()));
        return this;
    }

    private static List<String> cells(String line) {
        return List.of(line.split("\\|", -1));
    }

    /** Adds a heading to the transcript, or a piece of SQL that is not run. */
    public void note(String text) {
        transcript.append(text).append('\n');
    }

    public String transcript() {
        return transcript.toString();
    }

    public Session session() {
        return new Session(
                fake(Connection.class, (self, method, args) -> switch (method.getName()) {
                    case "createStatement" -> statement("");
                    case "prepareStatement" -> statement((String) args[0]);
                    default -> null;
                }),
                new SqlServerDialect());
    }

    private PreparedStatement statement(String prepared) {
        List<Object> params = new ArrayList<>();
        AtomicReference<Answer> answer = new AtomicReference<>();
        return fake(PreparedStatement.class, (self, method, args) -> switch (method.getName()) {
            case "setObject" -> params.add(args[1]);
            case "setNull" -> params.add("null");
            case "execute" -> {
                answer.set(receive(args == null ? prepared : (String) args[0], params));
                yield true;
            }
            case "executeQuery" -> results(receive((String) args[0], params));
            case "getResultSet" -> results(answer.get());
            case "getMoreResults", "isClosed" -> false;
            case "getLargeUpdateCount" -> -1L;
            default -> null;
        });
    }

    private Answer receive(String sql, List<Object> params) {
        note(sql + ";" + (params.isEmpty() ? "" : " -- " + params));
        return answers.stream()
                .filter(answer -> sql.contains(answer.fragment()))
                .findFirst()
                .orElse(new Answer(sql, List.of(), List.of()));
    }

    private static ResultSet results(Answer answer) {
        AtomicInteger row = new AtomicInteger(-1);
        return fake(ResultSet.class, (self, method, args) -> switch (method.getName()) {
            case "next" -> row.incrementAndGet() < answer.rows().size();
            case "getMetaData" -> metadata(answer.labels());
            case "close" -> null;
            default -> {
                int column = args[0] instanceof Integer ordinal
                        ? ordinal - 1
                        : answer.labels().indexOf(args[0]);
                yield read(method.getName(), answer.rows().get(row.get()).get(column));
            }
        });
    }

    /** An empty cell is null. */
    private static @Nullable Object read(String getter, String cell) {
        return switch (getter) {
            case "getInt" -> Integer.valueOf(cell.isEmpty() ? "0" : cell);
            case "getLong" -> Long.valueOf(cell.isEmpty() ? "0" : cell);
            case "getBoolean" -> cell.equals("1");
            default -> cell.isEmpty() ? null : cell;
        };
    }

    private static ResultSetMetaData metadata(List<String> labels) {
        List<String> getters = List.of("getColumnLabel", "getColumnTypeName", "getPrecision", "getScale");
        return fake(ResultSetMetaData.class, (self, method, args) -> {
            if (method.getName().equals("getColumnCount")) {
                return labels.size();
            }
            String part =
                    (labels.get((Integer) args[0] - 1) + " 0 0").split(" ", -1)[getters.indexOf(method.getName())];
            return method.getReturnType() == int.class ? Integer.valueOf(part) : part;
        });
    }

    private static <T> T fake(Class<T> type, InvocationHandler handler) {
        return type.cast(
                Proxy.newProxyInstance(RecordingServer.class.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
