package io.smelter.error;

import java.util.function.UnaryOperator;

/** An error as it is stored and reported: a stable code, and a message that a user can act on. */
public record CodedMessage(ErrorCode code, Message message) {
    public CodedMessage map(UnaryOperator<Message> edit) {
        return new CodedMessage(code, edit.apply(message));
    }

    /** Gives the form for the log, which has no data. */
    @Override
    public String toString() {
        return message.withoutData() + " [" + code + "]";
    }
}
