package io.smelter.error;

import static java.util.stream.Collectors.joining;

import com.google.errorprone.annotations.CompileTimeConstant;
import java.util.Collection;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Text for a user, in two forms: whole, and without the values from the data. The log, webhooks and callers below the
 * role {@code data} get the second.
 *
 * <p>It fails closed. A template is a constant, and an argument counts as data unless it is a count, a {@link Safe} name,
 * or was passed through {@link #safe}.
 */
public record Message(String text, String withoutData) {
    /** Stands in place of each value from the data. */
    public static final String WITHHELD = "[withheld]";

    public static final Message EMPTY = safe("");

    private static final String SLOT = "{}";

    /** Marks a type whose text never holds a value from the data, such as a table's name or a place in a file. */
    public interface Safe {}

    /** Fills each {@code {}} of the template with the next argument. An {@code int} or a {@code long} is taken for a count. */
    public static Message of(@CompileTimeConstant String template, @Nullable Object... arguments) {
        String[] literals = template.split(Pattern.quote(SLOT), -1);
        if (literals.length != arguments.length + 1) {
            throw new IllegalArgumentException(arguments.length + " arguments do not fit: " + template);
        }
        Message message = safe(literals[0]);
        for (int i = 0; i < arguments.length; i++) {
            message = message.plus(argument(arguments[i])).plus(safe(literals[i + 1]));
        }
        return message;
    }

    /** Vouches for text that comes from the project, the request, a file's name or Smelter itself. */
    public static Message safe(@Nullable Object text) {
        return new Message(String.valueOf(text), String.valueOf(text));
    }

    /** Marks a value from the data, or a library's words that may quote one. */
    public static Message data(@Nullable Object value) {
        return new Message(String.valueOf(value), WITHHELD);
    }

    public static Message join(String separator, Collection<Message> parts) {
        return new Message(
                parts.stream().map(Message::text).collect(joining(separator)),
                parts.stream().map(Message::withoutData).collect(joining(separator)));
    }

    private static Message argument(@Nullable Object argument) {
        if (argument instanceof Message message) {
            return message;
        }
        return argument instanceof Safe || argument instanceof Integer || argument instanceof Long
                ? safe(argument)
                : data(argument);
    }

    public Message plus(Message next) {
        return new Message(text + next.text, withoutData + next.withoutData);
    }

    /** Edits both forms alike. */
    public Message map(UnaryOperator<String> edit) {
        return new Message(edit.apply(text), edit.apply(withoutData));
    }

    /** Gives the form without data, so that a message that is logged or pasted by mistake leaks nothing. */
    @Override
    public String toString() {
        return withoutData;
    }
}
