// Deletes a function with a reason, which shows in the message of a compiler
// that takes one.

#ifndef PENSTOCK_SDK_INTERNAL_DELETED_H_
#define PENSTOCK_SDK_INTERNAL_DELETED_H_

// Before C++26 a reason is an extension, of which users must get no warning.
#pragma GCC system_header

#ifdef __cpp_deleted_function
#define PENSTOCK_DELETE_BECAUSE(reason) delete (reason)
#else
#define PENSTOCK_DELETE_BECAUSE(reason) delete
#endif

#endif  // PENSTOCK_SDK_INTERNAL_DELETED_H_
