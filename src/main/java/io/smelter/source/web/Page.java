package io.smelter.source.web;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.smelter.error.ErrorCode;
import io.smelter.error.Failure;
import io.smelter.error.Message;
import io.smelter.source.input.DataFile;

/** A fetched page whose format is known. */
record Page(FetchedPage fetched, DataFile file, PageBody body) {
    int number() {
        return fetched.number();
    }

    PageSigns signs() {
        return new PageSigns(fetched.answer().headers(), body.envelope());
    }

    Failure pagingError(@CompileTimeConstant String template, Object... arguments) {
        return fetched.failure(ErrorCode.PAGING_ERROR.with("{}", Message.of(template, arguments)));
    }
}
