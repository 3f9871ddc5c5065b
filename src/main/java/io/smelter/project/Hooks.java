package io.smelter.project;

import java.util.List;
import java.util.stream.Stream;

/**
 * The user's statements that run in a load's transaction, before its rows are read and after they are written.
 *
 * @param secrets the passwords in them, and the values of their variables that are named like a credential
 */
public record Hooks(List<UserSql> before, List<UserSql> after, List<String> secrets) {
    public List<UserSql> all() {
        return Stream.concat(before.stream(), after.stream()).toList();
    }

    public boolean isAny() {
        return !all().isEmpty();
    }

    /** Hides the secrets in an engine's message, which may quote a statement. */
    public String redact(String message) {
        return Secrets.hide(message, secrets.stream());
    }

    @Override
    public String toString() {
        return "hooks";
    }
}
