// The dashboard's files, which are read-only data of the program, and so take no memory until they are asked for.
#include <tuple>

#include "api/call.h"
#include "api/routes.h"

#ifdef SLUICE_PAGE_FOLDER
#define SLUICE_EMBED(name, file)                                                                               \
  asm(".pushsection .rodata.page, \"a\"\n" #name "_begin: .incbin \"" SLUICE_PAGE_FOLDER "/" file "\"\n" #name \
      "_end:\n.popsection");                                                                                   \
  extern "C" [[gnu::visibility("hidden")]] const char name##_begin[], name##_end[]

SLUICE_EMBED(page_markup, "index.html");
SLUICE_EMBED(page_icon, "icon.svg");
SLUICE_EMBED(page_script, "app.js.gz");
SLUICE_EMBED(page_styles, "app.css.gz");
#endif

namespace sluice::api {
namespace {

#ifdef SLUICE_PAGE_FOLDER
template <const char* kBegin, const char* kEnd, bool kCompressed>
Result<> send_file(Call& call) {
  if (kCompressed) call.response.set_header("Content-Encoding", "gzip");
  std::ignore = call.response.write({kBegin, kEnd});
  return {};
}

constexpr Route file(std::string_view path, std::string_view operation, std::string_view media_type,
                     Result<> (*handle)(Call&)) {
  return {.method = "GET",
          .path = path,
          .operation = operation,
          .summary = "A file of the dashboard",
          .handle = handle,
          .media_type = media_type,
          .serves_strangers = true};
}

constexpr Route kPageRoutes[] = {
    file("/", "get_page", "text/html; charset=utf-8", send_file<page_markup_begin, page_markup_end, false>),
    file("/icon.svg", "get_page_icon", "image/svg+xml", send_file<page_icon_begin, page_icon_end, false>),
    file("/app.js", "get_page_script", "text/javascript", send_file<page_script_begin, page_script_end, true>),
    file("/app.css", "get_page_styles", "text/css", send_file<page_styles_begin, page_styles_end, true>),
};
#else
Result<> refuse(Call& /*call*/) {
  return fail(ErrorCode::NotFound, "this sluiced was built without the dashboard (SLUICE_DASHBOARD=OFF)");
}

constexpr Route kPageRoutes[] = {{.method = "GET",
                                  .path = "/",
                                  .operation = "get_page",
                                  .summary = "The dashboard, which this build lacks",
                                  .handle = refuse,
                                  .media_type = "text/html",
                                  .serves_strangers = true}};
#endif

}  // namespace

std::span<const Route> dashboard_page_routes() { return kPageRoutes; }

}  // namespace sluice::api
