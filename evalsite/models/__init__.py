from evalsite.discovery import import_children

import_children(__name__)
