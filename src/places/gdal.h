#pragma once

#include <cstdint>
#include <memory>

#include "platform/optional_library.h"

namespace skein::places {

/// The part of GDAL's C interface that is used, which is the same from GDAL 3.2 on. It is declared here because GDAL is
/// loaded only when a model asks for it, and building needs none of it. Use it through a Job.
class Gdal {
  // A function of whatever type it is assigned to.
  struct Found {
    void* address;

    template <class Function>
    operator Function*() const {  // NOLINT(google-explicit-constructor)
      return reinterpret_cast<Function*>(address);
    }
  };

  explicit Gdal(platform::OptionalLibrary library) : library_(std::move(library)) {}
  [[nodiscard]] Found find(const char* name) const;

  platform::OptionalLibrary library_;  // First, since the rest are found in it.

 public:
  /// Loads it, once. Throws a Fault that says how to install it.
  static const Gdal& get();

  using Handle = void*;
  using Texts = const char* const*;  ///< Ends with null.
  using ErrorHandler = void (*)(int severity, int number, const char* message);

  static constexpr int kFailure = 3;  ///< The least severity that is not a warning.
  static constexpr unsigned kOpenRaster = 0x02, kOpenVector = 0x04, kOpenVerbosely = 0x40, kOpenUnlisted = 0x80;
  static constexpr int kByte = 1, kFloat64 = 7;
  static constexpr int kAlphaBand = 6;
  static constexpr int kEastFirst = 0;  ///< An order of axes, whatever a projection's own is.
  enum Shape : uint8_t { kPoint = 1, kLine = 2, kPolygon = 3, kTriangle = 17 };
  enum Type : uint8_t {
    kInteger = 0,
    kIntegers = 1,
    kReal = 2,
    kReals = 3,
    kStrings = 5,
    kDate = 9,
    kDateAndTime = 11,
    kLong = 12,
    kLongs = 13,
  };
  enum Subtype : uint8_t { kBoolean = 1, kJson = 4 };

  void (*register_drivers)() = find("GDALAllRegister");
  void (*push_error_handler)(ErrorHandler, void* data) = find("CPLPushErrorHandlerEx");
  void* (*error_handler_data)() = find("CPLGetErrorHandlerUserData");
  void (*pop_error_handler)() = find("CPLPopErrorHandler");
  void (*set_thread_option)(const char* name, const char* value) = find("CPLSetThreadLocalConfigOption");
  void (*release)(void*) = find("VSIFree");

  Handle (*make_memory_file)(const char*, char* bytes, uint64_t size, int owns) = find("VSIFileFromMemBuffer");
  int (*close_file)(Handle) = find("VSIFCloseL");
  int (*remove_folder)(const char*) = find("VSIRmdirRecursive");
  Handle (*open)(const char*, unsigned flags, Texts drivers, Texts options, Texts siblings) = find("GDALOpenEx");
  void (*close)(Handle) = find("GDALClose");
  const char* (*metadata)(Handle, const char* name, const char* domain) = find("GDALGetMetadataItem");

  Handle (*new_crs)(const char* wkt) = find("OSRNewSpatialReference");
  Handle (*copy_crs)(Handle) = find("OSRClone");
  void (*release_crs)(Handle) = find("OSRRelease");
  int (*parse_crs)(Handle, const char*) = find("OSRSetFromUserInput");
  int (*flatten_crs)(Handle, const char* name) = find("OSRDemoteTo2D");
  void (*order_axes)(Handle, int order) = find("OSRSetAxisMappingStrategy");
  const char* (*crs_name)(Handle) = find("OSRGetName");
  const char* (*authority)(Handle, const char* part) = find("OSRGetAuthorityName");
  const char* (*authority_code)(Handle, const char* part) = find("OSRGetAuthorityCode");
  int (*crs_text)(Handle, char** wkt, Texts options) = find("OSRExportToWktEx");
  Handle* (*find_matches)(Handle, Texts options, int* count, int** confidences) = find("OSRFindMatches");
  void (*release_matches)(Handle*) = find("OSRFreeSRSArray");
  int (*is_same_crs)(Handle, Handle) = find("OSRIsSame");
  int (*is_geographic)(Handle) = find("OSRIsGeographic");
  int (*is_local)(Handle) = find("OSRIsLocal");
  int (*uses_network)() = find("OSRGetPROJEnableNetwork");
  void (*use_network)(int) = find("OSRSetPROJEnableNetwork");

  Handle (*new_conversion_options)() = find("OCTNewCoordinateTransformationOptions");
  int (*allow_ballpark)(Handle options, int) = find("OCTCoordinateTransformationOptionsSetBallparkAllowed");
  void (*release_conversion_options)(Handle) = find("OCTDestroyCoordinateTransformationOptions");
  Handle (*new_conversion)(Handle from, Handle to, Handle options) = find("OCTNewCoordinateTransformationEx");
  void (*release_conversion)(Handle) = find("OCTDestroyCoordinateTransformation");
  int (*convert)(Handle, int count, double* x, double* y, double* z, int* succeeded) = find("OCTTransformEx");

  int (*raster_width)(Handle) = find("GDALGetRasterXSize");
  int (*raster_height)(Handle) = find("GDALGetRasterYSize");
  int (*band_count)(Handle) = find("GDALGetRasterCount");
  int (*raster_placement)(Handle, double* six) = find("GDALGetGeoTransform");
  Handle (*raster_crs)(Handle) = find("GDALGetSpatialRef");
  Handle (*band)(Handle, int from_one) = find("GDALGetRasterBand");
  Handle (*mask)(Handle band) = find("GDALGetMaskBand");
  int (*band_meaning)(Handle band) = find("GDALGetRasterColorInterpretation");
  double (*band_scale)(Handle band, int* has_one) = find("GDALGetRasterScale");
  double (*band_offset)(Handle band, int* has_one) = find("GDALGetRasterOffset");
  int (*transfer)(Handle band, int writes, int x, int y, int width, int height, void* out, int out_width,
                  int out_height, int type, int pixel_step, int line_step) = find("GDALRasterIO");

  int (*layer_count)(Handle) = find("GDALDatasetGetLayerCount");
  Handle (*layer)(Handle, int) = find("GDALDatasetGetLayer");
  const char* (*layer_name)(Handle) = find("OGR_L_GetName");
  Handle (*layer_crs)(Handle) = find("OGR_L_GetSpatialRef");
  Handle (*layer_columns)(Handle) = find("OGR_L_GetLayerDefn");
  int (*geometry_columns)(Handle columns) = find("OGR_FD_GetGeomFieldCount");
  int (*column_count)(Handle columns) = find("OGR_FD_GetFieldCount");
  Handle (*column)(Handle columns, int) = find("OGR_FD_GetFieldDefn");
  const char* (*column_name)(Handle) = find("OGR_Fld_GetNameRef");
  int (*column_type)(Handle) = find("OGR_Fld_GetType");
  int (*column_subtype)(Handle) = find("OGR_Fld_GetSubType");

  Handle (*next_feature)(Handle layer) = find("OGR_L_GetNextFeature");
  void (*release_feature)(Handle) = find("OGR_F_Destroy");
  int64_t (*feature_id)(Handle) = find("OGR_F_GetFID");
  int (*has_value)(Handle, int column) = find("OGR_F_IsFieldSetAndNotNull");
  int64_t (*integer)(Handle, int column) = find("OGR_F_GetFieldAsInteger64");
  double (*real)(Handle, int column) = find("OGR_F_GetFieldAsDouble");
  const char* (*string)(Handle, int column) = find("OGR_F_GetFieldAsString");
  const int* (*integers)(Handle, int column, int* count) = find("OGR_F_GetFieldAsIntegerList");
  const int64_t* (*longs)(Handle, int column, int* count) = find("OGR_F_GetFieldAsInteger64List");
  const double* (*reals)(Handle, int column, int* count) = find("OGR_F_GetFieldAsDoubleList");
  Texts (*strings)(Handle, int column) = find("OGR_F_GetFieldAsStringList");
  Handle (*geometry)(Handle feature) = find("OGR_F_GetGeometryRef");

  int (*shape_with_axes)(Handle) = find("OGR_G_GetGeometryType");
  int (*flat_shape)(int shape_with_axes) = find("OGR_GT_Flatten");
  int (*has_curves)(Handle, int only_if_bent) = find("OGR_G_HasCurveGeometry");
  Handle (*straightened)(Handle, double degrees_a_step, Texts options) = find("OGR_G_GetLinearGeometry");
  void (*release_geometry)(Handle) = find("OGR_G_DestroyGeometry");
  int (*is_empty)(Handle) = find("OGR_G_IsEmpty");
  int (*part_count)(Handle) = find("OGR_G_GetGeometryCount");
  Handle (*part)(Handle, int) = find("OGR_G_GetGeometryRef");
  int (*point_count)(Handle) = find("OGR_G_GetPointCount");
  int (*points)(Handle, void* x, int x_step, void* y, int y_step, void* z, int z_step) = find("OGR_G_GetPoints");
};

/// A handle, with the function that releases it.
using Owned = std::unique_ptr<void, void (*)(void*)>;

}  // namespace skein::places
