#pragma once

namespace sluice {

// Lets go of the code and constants that only start-up needed: relocation tables, key parsing, the TLS handshake.
// They stay in the page cache, so a page that is needed again costs a minor fault. A debugger's breakpoints are lost.
void unmap_start_up_pages();

}  // namespace sluice
