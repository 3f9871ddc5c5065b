package io.smelter.error;

import com.google.errorprone.annotations.CompileTimeConstant;
import org.jspecify.annotations.Nullable;

/** The kinds of error. The names are stored, served and listed in docs/errors.md, so none is ever renamed. */
public enum ErrorCode {
    // The project and the request
    INVALID_PROJECT("A definition or a setting of the project is wrong."),
    INVALID_SETTING("A flag or an environment variable is wrong."),
    INVALID_REQUEST("The request is malformed, or asks for what cannot be done."),
    UNAUTHENTICATED("The request has no valid token."),
    FORBIDDEN("The caller's role does not allow the request."),
    NOT_FOUND("What the request names does not exist."),
    CONFLICT("The request conflicts with a load or with an earlier request."),
    TOO_LARGE("An input is past one of Smelter's limits."),
    UNSUPPORTED_MEDIA_TYPE("The request's body has a format that is not taken."),
    BUSY("Too many requests or runs are waiting."),
    UNAVAILABLE("The service is stopping, or cannot reach its warehouse."),

    // Runs
    UPSTREAM_FAILED("A table that this one needs, or shares a transaction with, did not load."),
    UPSTREAM_NOT_LOADED("A table that this one reads has never been loaded."),
    CANCELLED("The run was cancelled."),
    TIMED_OUT("The load ran past its timeout."),
    INTERRUPTED("The process that had the step stopped."),
    TAKEN_OVER("Another worker or a later run has loaded the table."),
    NO_WORKER("No live service has the run's project and inputs."),
    SCRIPT_FAILED("A script printed an alarm, or left a transaction open."),
    INTERNAL_ERROR("Smelter met an error in its own code."),

    // Sources
    FILE_NOT_FOUND("No file matches the source's pattern."),
    FILE_UNREADABLE("A file cannot be opened or read."),
    FILE_NOT_READY("A file is still being written, or its marker is missing."),
    FILE_CHANGED("A file changed while it was read, or since it was loaded."),
    DUPLICATE_FILE("A file has the same content as another."),
    LATE_FILE("A late or renamed file could undo newer rows."),
    EMPTY_INPUT("A file or an answer holds no table."),
    WRONG_ENCODING("A file is not in the stated encoding."),
    MALFORMED_INPUT("A file or an answer is damaged, cut short, or not in its format."),
    AMBIGUOUS_LAYOUT("A file's header, separator, sheet or records can be read in more than one way."),
    AMBIGUOUS_FORMAT("A column's dates or numbers can be read in more than one way."),
    COLUMN_MISSING("A column that the definition or an earlier load has is not in the source."),
    DUPLICATE_COLUMN("Two columns have the same name."),
    UNSUPPORTED_TYPE("A column has a type that cannot be loaded exactly."),
    ROW_COUNT_MISMATCH("Fewer or more rows arrived than the source has."),
    HTTP_ERROR("A URL could not be read."),
    PAGING_ERROR("An API's pages do not follow the source's paging."),
    DRIVER_MISSING("No JDBC driver takes a connection's URL."),
    CHANGE_FEED_UNAVAILABLE("A source's change log is off, behind, or cannot be followed."),
    CHANGES_LOST("A source no longer has changes that were never read."),

    // Loads
    TOO_MANY_REJECTS("More rows were rejected than max_rejects allows."),
    DUPLICATE_KEY("A key occurs more than once."),
    CHECK_FAILED("A check failed."),
    TABLE_SHRANK("The load would empty the table, or shrink it by more than max_shrink allows."),
    TYPE_MISMATCH("A column's type does not suit its use."),
    PRECISION_LOSS("Digits that tell rows apart would be cut."),
    INVALID_CURSOR("A cursor, a bound or a lookback does not suit the table."),
    UNDECIDED_ROWS("The load could keep or drop some rows, and the definition must say which."),
    LATE_CHANGE("A change belongs before stored versions of its key."),
    AMBIGUOUS_LOOKUP("A lookup could match several members, or nearly matches one."),
    REBUILD_NEEDED("The stored rows do not fit the definition."),
    TABLE_NOT_OWNED("The load would drop, rename or alter a table that Smelter did not make."),
    RENAME_REFUSED("A table cannot be renamed, or seems to have been renamed without renamed_from."),
    MASK_KEY_INVALID("The mask key is missing, too short, or not the one that masked the stored rows."),
    UNMASKED_VALUES("Clear values of a masked column are stored, or would be."),

    // Databases
    CONNECTION_FAILED("A server cannot be reached, or the connection to it was lost."),
    LOGIN_FAILED("A server refused the login."),
    CERTIFICATE_UNTRUSTED("A server's certificate is not trusted."),
    PERMISSION_DENIED("The login lacks a permission, or SQL reads outside the data folder."),
    WAREHOUSE_IN_USE("Another process has the warehouse's file open."),
    SCHEMA_TOO_NEW("The control tables were written by a later release."),
    DEADLOCK("The load met a deadlock or a conflicting write."),
    LOCK_TIMEOUT("Another transaction held a lock for too long."),
    DISK_FULL("A disk, a database or its log is full."),
    OUT_OF_MEMORY("The engine ran out of memory."),
    SQL_SYNTAX("The SQL has a syntax error."),
    UNKNOWN_OBJECT("The SQL names a table, a column or a function that does not exist or does not fit."),
    INVALID_VALUE("A value cannot be converted, or does not fit its type."),
    CONSTRAINT_VIOLATED("A row breaks a constraint of a table."),
    SQL_ERROR("A database refused a statement.");

    private final String meaning;

    ErrorCode(String meaning) {
        this.meaning = meaning;
    }

    /** Gives a sentence that is true of every error with this code. */
    public String meaning() {
        return meaning;
    }

    /** Gives an error of this kind; the arguments are those of {@link Message#of}. */
    public CodedMessage with(@CompileTimeConstant String template, @Nullable Object... arguments) {
        return new CodedMessage(this, Message.of(template, arguments));
    }
}
