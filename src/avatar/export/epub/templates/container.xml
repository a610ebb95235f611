<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container" version="1.0">
<rootfiles><rootfile full-path="{{ path }}" media-type="application/oebps-package+xml"/></rootfiles>
</container>
