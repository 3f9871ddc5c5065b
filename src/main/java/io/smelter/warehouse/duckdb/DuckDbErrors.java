package io.smelter.warehouse.duckdb;

import static io.smelter.sql.Names.fold;

import io.smelter.error.CodedMessage;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.warehouse.ErrorClassifier;
import io.smelter.warehouse.SqlFailure;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Classifies DuckDB's errors by the words that they open with, since its driver gives no codes. */
final class DuckDbErrors implements ErrorClassifier {
    private static final Pattern LINE = Pattern.compile("\\n+LINE (\\d+):");

    @Override
    public SqlFailure classify(SQLException error) {
        String message = String.valueOf(error.getMessage())
                .replaceFirst("(?s)^.*?closed pending query result\\s*Error: ", "")
                .replaceFirst("^(java\\.sql\\.SQLException: )+", "");
        // What follows LINE is left out, because it quotes the statement that Smelter built around the user's.
        Matcher line = LINE.matcher(message);
        boolean placed = line.find();
        String words =
                (placed ? message.substring(0, line.start()) : message).strip().replaceAll("\\s*\\n\\s*", " ");
        CodedMessage coded = coded(words);
        return new SqlFailure(
                coded, placed ? Integer.parseInt(line.group(1)) : 0, coded.code() == ErrorCode.DEADLOCK, error);
    }

    private static CodedMessage coded(String words) {
        if (words.contains("file system operations are disabled")) {
            return ErrorCode.PERMISSION_DENIED.with("{}. SQL may read only the data folder.", words);
        } else if (words.endsWith("Invalid Input Error: Invalid result set")) {
            return ErrorCode.SQL_ERROR.with(
                    "The query failed on a row, and DuckDB's driver has lost the cause. To see it, run the query after 'create temp table t as'.");
        } else if (Failure.saysDiskFull(words) && words.matches("(?s)(IO|TransactionContext|FATAL) Error.*")) {
            return ErrorCode.DISK_FULL.with(Failure.DISK_FULL + " {}", words);
        }
        ErrorCode code =
                switch (words.split(" Error", 2)[0]) {
                    case "Parser", "Syntax" -> ErrorCode.SQL_SYNTAX;
                    case "Binder", "Catalog" -> ErrorCode.UNKNOWN_OBJECT;
                    case "Conversion", "Out of Range" -> ErrorCode.INVALID_VALUE;
                    case "Constraint" -> ErrorCode.CONSTRAINT_VIOLATED;
                    case "Out of Memory" -> ErrorCode.OUT_OF_MEMORY;
                    case "TransactionContext" ->
                        fold(words).contains("conflict") ? ErrorCode.DEADLOCK : ErrorCode.SQL_ERROR;
                    default -> ErrorCode.SQL_ERROR;
                };
        return SqlFailure.quoting(code, words);
    }
}
