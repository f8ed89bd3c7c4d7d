// A result's preview would begin with the page's download buttons, which the theme puts in its main part.
document.addEventListener("DOMContentLoaded", () => {
  if (typeof Search === "undefined") return;
  const asText = Search.htmlToText;
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    page.querySelectorAll(".bd-header-article, #jb-print-docs-body, .bd-sidebar-secondary, details.hide").forEach((part) => part.remove());
    return asText(page.documentElement.outerHTML, anchor);
  };
});
