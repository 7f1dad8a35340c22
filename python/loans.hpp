// Arrays that a stream is still using. The GIL guards all of this.
#pragma once

#include <vector>

#include <pixelproof/runtime.hpp>

#include "python/bindings.hpp"

namespace pixelproof::python {

/// DLPack's producer may not free or reuse an array's memory while this lives.
using Loan = nb::ndarray<nb::ro>;

/// Keeps the loans until the work that the stream has now can no longer run.
void keep_until_done(std::vector<Loan> loans, Stream stream);

/// Ends the loans whose work is done.
void return_finished();

void bind_loans(nb::module_& module);

}  // namespace pixelproof::python
